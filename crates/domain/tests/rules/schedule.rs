//! When a live session's next checkpoint is due.

use std::time::{Duration, Instant};

use hoarder_domain::Schedule;

const SECOND: Duration = Duration::from_secs(1);

#[test]
fn changes_are_gathered_but_never_for_more_than_twice_the_debounce() {
    let (start, mut schedule) = (Instant::now(), Schedule::default());
    assert_eq!(schedule.due(30 * SECOND), None);
    for (changed, due) in [(0, 30), (20, 50), (40, 60), (59, 60)] {
        schedule.changed(start + changed * SECOND);
        assert_eq!(schedule.due(30 * SECOND), Some(start + due * SECOND));
    }
    assert_eq!(schedule.due(Duration::MAX), None);
    schedule.saved();
    assert_eq!(schedule.due(30 * SECOND), None);
}

#[test]
fn retries_slow_down_to_five_minutes_and_start_over_after_a_success() {
    let (now, mut schedule) = (Instant::now(), Schedule::default());
    let pause = |schedule: &mut Schedule| {
        schedule.failed(now);
        schedule.changed(now);
        (schedule.due(Duration::ZERO).unwrap() - now).as_secs()
    };
    let pauses: Vec<_> = (0..40).map(|_| pause(&mut schedule)).collect();
    assert_eq!(pauses[..4], [1, 2, 4, 8]);
    assert_eq!(pauses[39], 300);
    schedule.saved();
    assert_eq!(pause(&mut schedule), 1);
}
