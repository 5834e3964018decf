use std::{collections::HashSet, sync::LazyLock};

/// Whether a word only holds an English sentence together, and says nothing about its subject.
pub fn is_stop_word(word: &str) -> bool {
    const WORDS: &str = "a about after again all also am an and any are as at be because been before \
        being between both but by can could d did didn do does doesn doing don during each for from \
        had has have having he her here hers him his how i if in into is isn it its just ll m many me \
        might more most much my of on once only or other our ours over re s she should so some such t \
        than that the their them then there these they this those through to too until us ve very was \
        wasn we were what when where which while who whom whose why will with would you your yours";
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    SET.contains(word)
}
