//! Seeded sample text.

const CHINESE: &str = "学校 学院 学生 教师 课程 考试 成绩 图书 实验 研究 项目 申请 通知 会议 报告 计划 管理 服务 系统 网络 \
    数据 信息 技术 科学 工程 经济 文化 历史 社会 城市 交通 环境 能源 农业 医院 健康 安全 质量 标准 政策 发展 建设 改革 合作 \
    交流 培训 招生 就业 毕业 论文 奖励 资助 宿舍 食堂 体育 艺术 音乐 比赛 活动 志愿 组织 部门 单位 负责 完成 提交 审核 公布 \
    参加 举办 支持 提高 加强 推进 开展 要求 规定 办法 时间 地点 内容 材料 结果 问题 方法 条件 水平 能力 重要 有关 全体 年度 \
    的 的 的 和 在 了 是 对 将 为";
const ENGLISH: &str = "school student teacher course exam library research project notice meeting report plan service \
    system network data science economy culture history city traffic energy health safety quality policy training \
    paper award sport music contest office review result question method level the the of and to in is for with";

/// Sentences of common words in a random order, so that no two are alike.
pub struct Prose {
    random: fastrand::Rng,
    chinese: Vec<&'static str>,
    english: Vec<&'static str>,
}

impl Prose {
    pub fn new(seed: u64) -> Self {
        let words = |list: &'static str| list.split_whitespace().collect();
        Self { random: fastrand::Rng::with_seed(seed), chinese: words(CHINESE), english: words(ENGLISH) }
    }

    pub fn chinese(&mut self, sentences: usize) -> String {
        let Self { random, chinese, .. } = self;
        let mut clause = || (0..random.usize(4..9)).map(|_| chinese[random.usize(..chinese.len())]).collect::<String>();
        (0..sentences).map(|_| format!("{}，{}。", clause(), clause())).collect()
    }

    pub fn english(&mut self, sentences: usize) -> String {
        let Self { random, english, .. } = self;
        let mut words = || (0..random.usize(8..16)).map(|_| english[random.usize(..english.len())]).collect::<Vec<_>>();
        (0..sentences).map(|_| words().join(" ") + ". ").collect()
    }

    /// A word that is in no other text.
    pub fn marker(&mut self) -> String {
        let letters = b"bcfghjkmnpqvwxz";
        (0..10).map(|_| char::from(letters[self.random.usize(..letters.len())])).collect()
    }
}
