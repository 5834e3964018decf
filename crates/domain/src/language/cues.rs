//! Cues: words and phrases that show a sentence's purpose, such as a rule or an approval.

/// What a word or phrase signals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Makes a standing rule, anywhere in the sentence: "from now on".
    Standing,
    /// Makes a standing rule if it starts an order: "always".
    Always,
    /// Makes a standing prohibition if it starts an order: "never".
    Never,
    /// Forbids, if it starts an order: "don't".
    Dont,
    /// Only negates: "not".
    Not,
    /// Requires: "must".
    Must,
    /// Sets a limit: "at most".
    Limit,
    /// Expresses a wish: "should".
    Should,
    /// Demands, if it starts an order: "make sure".
    Insist,
    /// Permits: "you may".
    May,
    /// Says that something changes: "instead".
    Change,
    /// Counts as `Change` if it starts its clause: "actually".
    Actually,
    /// Marks the rest of its clause as the thing replaced: "instead of".
    InsteadOf,
    /// Begins another clause: "but".
    But,
    /// Negates the clause before it and begins another, as in Japanese.
    NotBut,
    /// Withdraws the rule that it names, or the last rule if it names none: "forget".
    Retract,
    /// Picks something: "use".
    Use,
    /// States a choice: "we decided".
    Decide,
    /// Suggests a choice: "I recommend".
    Propose,
    /// Limits where a rule holds: "for".
    Scope,
    /// Limits a rule to the present moment: "for now".
    Temporary,
    /// Approves: "go ahead".
    Yes,
    /// Approves only if nothing else is said: "ok".
    Okay,
    /// Refers to something, perhaps in the same sentence: "it".
    Pronoun,
    /// Refers to something outside the sentence: "this".
    OutsideReference,
    /// Expresses doubt: "maybe".
    Hedge,
    /// Introduces a fact: "note that".
    Note,
    /// States a fact: "lives in".
    States,
    /// Gives a reason: "because".
    Because,
    /// Carries no meaning, and may come before an order: "please".
    Filler,
}

/// Each cue's phrases in English, and in German, Dutch, Swedish, Finnish, French, Spanish,
/// Portuguese, Italian, Polish, Turkish, Russian, Ukrainian, Arabic, Hindi, Chinese, Japanese and Korean.
///
/// An English cue makes an order only at the start of its clause, which tells "never push" from "it
/// never works". Other languages' cues count anywhere, so no word that is common in English may be
/// listed for them.
pub const PHRASES: [(Cue, &str, &str); 30] = [
    (
        Cue::Standing,
        "from now on, from here on, going forward, in the future, in future, as a rule, by convention, a no go, \
         our convention, i prefer, we prefer, i'd prefer, i would prefer, my preference, i'd rather, i would rather, i always want, \
         i always use, i only want, i would only want, i like to, don't forget to, do not forget to, \
         hard rule, ground rule, house rule, new rule",
        "ab jetzt, ab sofort, von nun an, künftig, in zukunft, bevorzuge, voortaan, désormais, dorénavant, \
         à partir de maintenant, je préfère, a partir de ahora, de ahora en adelante, prefiero, \
         a partir de agora, prefiro, d'ora in poi, preferisco, od teraz, bundan sonra, отныне, впредь, \
         с этого момента, предпочитаю, відтепер, 从现在开始, 从现在起, 以后, 今后, 我喜欢, 今後, これからは, 앞으로",
    ),
    (
        Cue::Always,
        "always, prefer, whenever, every time, remember to, constraint, requirement",
        "immer, stets, altijd, alltid, aina, toujours, siempre, sempre, zawsze, her zaman, daima, всегда, \
         завжди, 总是, 始终, 一律, 永远, 總是, 常に, 必ず, いつも, 항상, 반드시, دائما, हमेशा",
    ),
    (
        Cue::Never,
        "never, avoid, don't ever, do not ever, under no circumstances, i never want, i hate, i dislike, \
         off limits, hands off",
        "nie, niemals, keinesfalls, auf keinen fall, vermeide, verboten, nooit, aldrig, koskaan, jamais, \
         évite, interdit, nunca, jamás, evita, evite, prohibido, mai, vietato, nigdy, asla, никогда, нельзя, \
         запрещено, избегай, ніколи, 绝不, 绝对不, 永远不要, 禁止, 不得, 不准, 千万不要, 避免, 決して, 絶対に, 절대, 금지, أبدا, कभी नहीं",
    ),
    (
        Cue::Dont,
        "don't, do not, stop, no, no more, i don't want, i do not want",
        "kein, keine, keinen, geen, inte, älä, no uses, no utilices, no toques, no modifiques, no cambies, \
         no hagas, no añadas, no agregues, não use, não altere, non usare, non modificare, не используй, \
         не используйте, не трогай, не меняй, не изменяй, не добавляй, не використовуй, kullanma, 不要, 别, \
         不能, 不许, 请勿, 使わないで, 使わない, ないで, 지 마, 지 말, لا تستخدم",
    ),
    (
        Cue::Not,
        "not, cannot, can't, won't, isn't, aren't, doesn't, didn't, shouldn't, mustn't, nothing, nope, nah",
        "nicht, niet, ei, pas, ne, aucun, aucune, não, non, не, нет, ні, hayır, nein, 不, 不用, ない, ません, 않",
    ),
    (
        Cue::Must,
        "must, is required, are required, mandatory",
        "muss, müssen, musst, darf, dürfen, moet, måste, täytyy, doit, doivent, il faut, debe, deben, debes, \
         tiene que, deve, devem, devono, musi, muszą, должен, должна, должно, должны, обязательно, повинен, \
         必须, 必須, 务必, 一定要, なければ, 해야",
    ),
    (
        Cue::Should,
        "should, has to, have to, needs to, need to, i want, i need",
        "soll, sollen, sollte, нужно, надо, 应该, ください, 세요",
    ),
    (
        Cue::Insist,
        "only, make sure, ensure, keep, leave, stick to, stick with",
        "nur, alleen, seulement, uniquement, solo, solamente, apenas, somente, tylko, sadece, только, \
         тільки, 只, 保持, のみ, だけ",
    ),
    (
        Cue::May,
        "you may, you can, feel free to, is fine, are fine, is ok, are ok, is okay, are okay, it's fine to, \
         it's ok to, it's okay to, allowed",
        "darfst, kannst, erlaubt, tu peux, puedes, pode, puoi, можно, можешь, 可以, てもいい",
    ),
    (
        Cue::Change,
        "instead, anymore, any more, after all, change of plan, change of plans, changed my mind, \
         on second thought, on second thoughts, correction, i was wrong, switch to, switch back to, go back to, \
         we're switching to, switched to, moved to, migrated to",
        "doch, stattdessen, eigentlich, mehr, korrektur, planänderung, toch, finalement, en fait, plutôt, \
         en realidad, mejor, cambio de planes, corrección, ya, na verdade, in realtà, invece, jednak, artık, \
         теперь, больше, на самом деле, передумал, передумала, тепер, 改用, 改为, 改成, 换成, 其实, 还是, 再, \
         やっぱり, やはり, 代わりに, 이제",
    ),
    (
        Cue::InsteadOf,
        "instead of, rather than, in place of, no longer, stop using, away from, drop",
        "statt, anstatt, anstelle, in plaats van, au lieu de, au lieu des, plutôt que, en vez de, en lugar de, \
         em vez de, invece di, zamiast, вместо, замість, 而不是, 而非, 代替",
    ),
    (Cue::Actually, "actually", ""),
    (
        Cue::Limit,
        "at most, at least, no more than",
        "höchstens, mindestens, au plus, como máximo, не более, 最多",
    ),
    (
        Cue::But,
        "but, so, then, however",
        "sondern, aber, maar, mais, sino, pero, но, а, 而是, 但是",
    ),
    (Cue::NotBut, "", "ではなく, じゃなく, の代わりに, はやめて, 대신, 말고, yerine"),
    (
        Cue::Retract,
        "forget, disregard, scratch that, scratch what, scrap that, scrap what, never mind, nevermind, ignore what i said, ignore my earlier, \
         ignore my previous, ignore the earlier, ignore the previous, i take back, i take that back, \
         no longer applies, is lifted, drop the rule, cancel that",
        "vergiss, oublie, olvida, esqueça, dimentica, zapomnij, забудь, 忘掉, 忘记, 取消, 忘れて, 撤回",
    ),
    (
        Cue::Use,
        "use, uses, using, used",
        "verwende, verwenden, benutze, benutzen, nutze, nutzen, gebruik, använd, käytä, utilise, utilisez, \
         utiliser, n'utilise, n'utilisez, usa, usar, usare, utiliza, używaj, użyj, kullan, используй, \
         используйте, использовать, используем, використовуй, 使用, 用, 采用, 使, 사용",
    ),
    (
        Cue::Decide,
        "we decided, i decided, we've decided, i've decided, we have decided, decided to, decision, we agreed, \
         we chose, i chose, settled on, go with, going with, let's use, lets use, we'll use, we will use, \
         we're using, let's keep, we'll keep, let's stick with, let's switch to",
        "entschieden, entscheidung, wir nehmen, décidé, décision, decidimos, decidido, vamos a usar, \
         vamos usar, deciso, zdecydowaliśmy, решили, решил, решено, вирішили, 决定, 決定, に決め, 결정",
    ),
    (
        Cue::Propose,
        "i recommend, i'd recommend, i suggest, i'd suggest, i propose, my recommendation, recommendation, \
         i'd go with, i would use, i'd use, we should, the cleanest, the simplest, my plan is, the plan is",
        "ich empfehle, ich schlage, je recommande, je propose, recomiendo, propongo, recomendo, рекомендую, \
         предлагаю, 建议, 推荐, 提案, おすすめ",
    ),
    (
        Cue::Scope,
        "for, when, before, after, if, unless, without, until, inside, under",
        "für, wenn, vor, ohne, voor, pour, quand, avant, sans, para, cuando, antes, quando, dla, для, когда, \
         перед, без",
    ),
    (
        Cue::Temporary,
        "for now, right now, yet, this time, just this once, for the moment, today, let me",
        "vorerst, diesmal, noch nicht, pour l'instant, por ahora, por enquanto, per ora, пока, 暂时, 这次, 今回, とりあえず",
    ),
    (
        Cue::Yes,
        "yes, yeah, yep, yup, do it, go ahead, go for it, sounds good, sounds great, looks good, looks great, \
         looks fine, lgtm, proceed, approved, agreed, ship it, make it so, start implementing, implement it, \
         implement that",
        "ja, mach das, einverstanden, kyllä, oui, vas y, d'accord, sí, dale, adelante, hazlo, sim, va bene, \
         tak, evet, да, давай, согласен, так, 好的, 是的, 同意, 没问题, はい, お願いします, 進めて, 네, 좋아요",
    ),
    (
        Cue::Okay,
        "ok, okay, alright, sure, fine, good, great, perfect, y, go, continue",
        "gut, vale, хорошо, ладно, 好, 行",
    ),
    (Cue::Pronoun, "that, it, it's, its, them, they, there, both", ""),
    (
        Cue::OutsideReference,
        "this, these, those, that's, here's, here is, here are, above, below, the same, the other, any other, something, the first one, \
         the second one, option",
        "dies, dieses, ça, cela, esto, eso, isso, questo, это, этого, 这个, 那个, それ, これ",
    ),
    (
        Cue::Hedge,
        "maybe, perhaps, probably, likely, might, could, would, seems, appears, i think, i guess, i suppose, \
         i assume, i wonder, i doubt, i feel, i bet, iirc, possibly",
        "vielleicht, peut être, quizás, talvez, forse, возможно, наверное, 可能, 也许, たぶん",
    ),
    (
        Cue::Note,
        "note that, remember that, keep in mind, fyi, for the record, for reference, be aware",
        "beachte, übrigens, ten en cuenta, note que, учти, имей в виду, 注意, 记住, ちなみに",
    ),
    (
        Cue::States,
        "lives in, live in, lives at, lives on, runs on, run on, listens on, is stored in, are stored in, is located, \
         is hosted, is deployed, is generated, are generated, is defined in, are defined in, is configured, \
         depends on, requires, defaults to, only supports, does not support, doesn't support",
        "läuft auf, liegt in, se trouve, tourne sur, se encuentra, находится, работает на, 位于, 运行在",
    ),
    (Cue::Because, "because", "weil, parce que, porque, perché, потому что, 因为"),
    (
        Cue::Filler,
        "please, pls, also, and, just, now, you, we, let's, lets, btw, oh, well, hey, dude, omg, omfg, ugh, important, note, \
         remember, rule, rules, ever, really, thanks, one more thing, in this project, in this repo, in this repository, around here, \
         in this codebase, for this project, for this repo, for this repository, for this codebase, earlier, previous, said",
        "bitte, und, der, die, das, den, dem, ein, eine, einen, zum, zur, mit, im, wir, du, ich, le, la, les, \
         des, de, et, un, une, el, los, las, en, con, que, por favor, il, di, per, e, o, и, в, на, с, мы, \
         пожалуйста, 请, 的, 了, 我们, 把, 都, 要, 来, 进行, 在, 吧, 现在, 을, 를, 은, 는, 하",
    ),
];

/// Groups of mutually exclusive options. Choosing another from the same group is a change of mind.
pub const ALTERNATIVES: [&str; 8] = [
    "tabs spaces",
    "npm pnpm yarn bun",
    "pip poetry uv pipenv conda",
    "jest vitest mocha",
    "pytest unittest",
    "postgres mysql mariadb sqlite mongodb",
    "camelcase snake_case pascalcase",
    "english german french spanish chinese japanese russian",
];
