//! Words too common to gather pages by. They stay in the index of positions, so phrases that hold them are exact.

/// Takes a folded word.
pub fn is_stop_word(word: &str) -> bool {
    matches!(
        word,
        "a" | "an"
            | "and"
            | "are"
            | "as"
            | "at"
            | "be"
            | "been"
            | "but"
            | "by"
            | "for"
            | "from"
            | "had"
            | "has"
            | "have"
            | "in"
            | "into"
            | "is"
            | "it"
            | "its"
            | "of"
            | "on"
            | "or"
            | "that"
            | "the"
            | "their"
            | "there"
            | "these"
            | "they"
            | "this"
            | "to"
            | "was"
            | "were"
            | "with"
            | "的"
            | "了"
            | "是"
            | "在"
            | "和"
            | "与"
            | "及"
            | "或"
            | "之"
            | "也"
            | "而"
            | "就"
            | "都"
            | "把"
            | "被"
            | "着"
            | "吗"
            | "呢"
            | "吧"
            | "啊"
            | "呀"
    )
}

/// Words that make a question of a query, and that its answer need not have.
const FILLERS: &str = "how what when where which who whom why do does did can could should would will i me my we you your \
    please any anyone about there some so if such \
    如何 怎么 怎样 怎么样 怎么办 咋 什么 啥 为什么 为何 哪 哪里 哪儿 哪个 哪些 哪一 哪种 哪位 谁 何 何时 多少 多久 几 \
    请问 请 是否 能否 能不能 可不可以 是不是 有没有 可以 能 会 要 应该 我 我们 你 有 一下 么 意思";

/// Takes a folded word.
pub fn is_filler(word: &str) -> bool {
    static SET: std::sync::LazyLock<foldhash::HashSet<&str>> =
        std::sync::LazyLock::new(|| FILLERS.split(' ').collect());
    SET.contains(word)
}
