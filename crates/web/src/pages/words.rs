//! The words of the visitors' pages. `{}` stands for a value.

souluo_model::words! {
    pub struct Words {
        search: "搜索", "搜尋", "Search";
        prompt: "输入关键词", "輸入關鍵字", "Words to find";
        prompt_in_site: "在 {} 内搜索", "在 {} 內搜尋", "Search {}";
        results: "找到 {} 条结果", "找到 {} 筆結果", "{} results";
        about_results: "找到约 {} 条结果", "找到約 {} 筆結果", "About {} results";
        one_result: "找到 1 条结果", "找到 1 筆結果", "1 result";
        similar: "{} 个相同页面", "{} 個相同頁面", "{} with the same text";
        attached_to: "来自：", "來自：", "From ";
        missing: "缺少：", "缺少：", "Missing: ";
        did_you_mean: "您是不是要找：", "您是不是要找：", "Did you mean ";
        showing_for: "已为您搜索：", "已為您搜尋：", "Showing results for ";
        search_instead: "仍然搜索：", "仍然搜尋：", "Search instead for ";
        also_searched: "同时搜索了：", "同時搜尋了：", "Also searched for ";
        related: "相关搜索", "相關搜尋", "Related searches";
        filters: "筛选与排序", "篩選與排序", "Filters and order";
        any: "不限", "不限", "Any";
        site: "网站", "網站", "Site";
        format: "类型", "類型", "Type";
        category: "栏目", "分類", "Category";
        time: "时间", "時間", "Time";
        web_page: "网页", "網頁", "Web page";
        past_day: "一天内", "過去一天", "Past day";
        past_week: "一周内", "過去一週", "Past week";
        past_month: "一月内", "過去一個月", "Past month";
        past_year: "一年内", "過去一年", "Past year";
        in_year: "{} 年", "{} 年", "{}";
        by_relevance: "按相关度", "依相關性", "Best match first";
        by_date: "按时间", "依時間", "Newest first";
        clear_filters: "清除筛选", "清除篩選", "Clear filters";
        why: "为何排在这里", "為何排在這裡", "Why this result?";
        score: "总分", "總分", "Score";
        pages: "翻页", "換頁", "Pages of results";
        previous: "上一页", "上一頁", "Previous";
        next: "下一页", "下一頁", "Next";
        feed: "订阅此搜索", "訂閱此搜尋", "Follow this search";
        no_results: "没有找到与“{}”相关的页面。", "找不到與「{}」相關的頁面。", "No page matches “{}”.";
        advice_filters: "在全部页面中搜索", "在全部頁面中搜尋", "Search without the filters";
        advice_spelling: "检查有无错别字", "檢查有無錯別字", "Check the spelling";
        advice_fewer: "改用更少或更常见的词，去掉引号", "改用更少或更常見的詞，去掉引號", "Try fewer or more common words, without quotation marks";
        advice_add: "网站尚未收录？提交给我们", "網站尚未收錄？提交給我們", "Is a site missing? Propose it";
        empty_index: "还没有收录任何页面。抓取开始几秒后即可搜索。", "還沒有收錄任何頁面。開始擷取幾秒後即可搜尋。", "No page is indexed yet. Pages can be found a few seconds after a crawl starts.";
        crawling: "正在抓取，已收录 {} 个页面。稍后可能有更多结果。", "正在擷取，已收錄 {} 個頁面。稍後可能有更多結果。", "A crawl is under way, with {} pages so far. There may be more results soon.";
        too_long: "搜索词最多 {} 个字，请缩短后再试。", "搜尋詞最多 {} 個字，請縮短後再試。", "A query can have {} characters. Shorten it and try again.";
        wrong_encoding: "搜索词不是 UTF-8 编码，请在上方重新输入。GBK 网页上的搜索表单需要加上参数 ie=gbk。", "搜尋詞不是 UTF-8 編碼，請在上方重新輸入。Big5 網頁上的搜尋表單需要加上參數 ie=big5。", "The query is not in UTF-8: type it again above. A form in another encoding must name it, as in ie=gbk.";
        busy: "服务器繁忙，请过几秒再试。", "伺服器忙碌中，請過幾秒再試。", "The server is busy. Try again in a few seconds.";
        too_large: "提交的内容超过 {} MB。", "提交的內容超過 {} MB。", "What was sent is larger than {} MB.";
        slow_down: "请求太频繁，请稍后再试。", "請求太頻繁，請稍後再試。", "Too many requests. Try again in a minute.";
        not_found: "没有这个页面。", "沒有這個頁面。", "There is no such page.";
        bad_request: "这个网址或请求不完整，或者有误。", "這個網址或請求不完整，或者有誤。", "This address or request is incomplete or malformed.";
        failed: "搜索引擎出错了，请稍后再试。", "搜尋引擎發生錯誤，請稍後再試。", "The search engine has failed. Try again later.";
        snapshot: "快照", "頁庫存檔", "Snapshot";
        reader: "阅读", "閱讀", "Read";
        whole_page: "查看整页快照", "查看整頁存檔", "Show the whole page";
        reader_view: "只看正文", "只看正文", "Show the main text alone";
        snapshot_of: "这是 {} 保存的内容，原页面可能已经变化。", "這是 {} 儲存的內容，原頁面可能已經變更。", "This copy was stored on {}. The page may have changed since.";
        no_text: "没有读到文字。", "沒有讀到文字。", "No text could be read from it.";
        no_snapshot: "这个页面没有快照。", "這個頁面沒有存檔。", "There is no snapshot of this page.";
        add_site: "提交网站", "提交網站", "Add a site";
        add_site_intro: "管理员批准后，网站即被抓取和收录。", "管理員核准後，網站即被擷取和收錄。", "The site is crawled once the operator approves it.";
        site_address: "网址", "網址", "Address";
        note: "说明（选填）", "說明（選填）", "Note (optional)";
        send: "提交", "提交", "Send";
        site_received: "已收到，正在等待管理员批准。", "已收到，正在等待管理員核准。", "Received. It now waits for the operator's approval.";
        site_malformed: "这不是一个有效的网址。", "這不是一個有效的網址。", "That is not the address of a site.";
        try_later: "待批准的网站太多，请稍后再试。", "待核准的網站太多，請稍後再試。", "Too many sites wait for approval. Try again later.";
        login: "登录", "登入", "Log in";
        logout: "退出登录", "登出", "Log out";
        login_intro: "输入管理员提供的令牌，即可搜索内部页面。", "輸入管理員提供的權杖，即可搜尋內部頁面。", "Enter the token from the operator to search internal pages.";
        token: "令牌", "權杖", "Token";
        wrong_token: "令牌不正确。", "權杖不正確。", "That token is not right.";
    }
}

pub fn fill(sentence: &str, value: impl ToString) -> String {
    sentence.replace("{}", &value.to_string())
}
