import pytest


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ana Ruiz approves leave. Ask Ruiz or Ana first.", ["Ana Ruiz", "Ruiz", "Ana"]),
        ("Will you ask Will Turner?", ["Will Turner"]),
        ("Dr. Patel met Mrs Young and JOHN SMITH.", ["Patel", "Young", "JOHN SMITH"]),
        ("It was written by José O'Brien and Ludwig van Beethoven.", ["José O'Brien", "Ludwig van Beethoven"]),
        ("Claude Martin met Tom Jenkins. Jenkins agreed.", ["Claude Martin", "Tom Jenkins", "Jenkins"]),
        ("By Lena Zhang1, Omar Zhang2", ["Lena Zhang", "Omar Zhang"]),
        ("who is maria gonzalez?", ["maria gonzalez"]),
        ("Please ask Maria\nGonzalez today.", ["Maria\nGonzalez"]),
        (
            "See [the file](/hr/Peter%20Novak.pdf) and [more](https://x.org/u/john_smith).",
            ["Peter%20Novak", "john_smith"],
        ),
        ('From: "Okafor, Chidi" <ERASED>\nTo: Help Desk <<EMAIL_ADDRESS_abc123>>', ["Okafor, Chidi"]),
        ("Cc: li wei <<EMAIL_ADDRESS_abc123>>", ["li wei"]),
        ("| Name | Team |\n| --- | --- |\n| Oluwaseun Adebayo | Sales |\n| Apple Pie | Food |", ["Oluwaseun Adebayo"]),
        ("first_name: rose\nlast_name: Park\nstatus: Open", ["rose", "Park"]),
        ("# Review of Maria Gonzalez", ["Maria Gonzalez"]),
        ("THE LEASE IS MADE BETWEEN ROSALIND ACHTERBERG AND THE BANK.", ["ROSALIND ACHTERBERG"]),
        ("Name: FUNMILAYO OYELARAN", ["FUNMILAYO OYELARAN"]),
        (
            "| To |\n| --- |\n| RUIZ, ANA |\n| Tom Okafor |\n| LONG, HOPE |",
            ["RUIZ, ANA", "Tom Okafor", "LONG, HOPE"],
        ),
        ("Stone reported that the depot is full.", ["Stone"]),
        ("See <MARIA_GONZALEZ_abcdef> for more.", ["MARIA_GONZALEZ"]),
        ("It was written by [Nedra Rogers](https://example.org/) in May.", ["Nedra Rogers"]),
        ("會議由黃淑貞主持，鄭家豪報告了預算。", ["黃淑貞", "鄭家豪"]),
        ("请联系王小明。小明说他不在。", ["王小明", "小明"]),
        ("李娜的电话是多少", ["李娜"]),
        ("请找Kevin或者欧阳明月。", ["Kevin", "欧阳明月"]),
        ("| 姓名 | 部门 |\n| --- | --- |\n| 高峰 | 财务部 |\n| 王 芳 | 市场部 |", ["高峰", "王 芳"]),
        ("这份年度预算报告已经在上周五下午交给了王小\n明，请尽快审批。", ["王小\n明"]),
    ],
)
def test_names_are_found(found, text, names):
    assert found(text) == [("PERSON", name) for name in names]


@pytest.mark.parametrize(
    "text",
    [
        "Log your hours in Jira, then tell the Scrum Master on Slack by Friday.",
        "# Annual Leave Policy\n\nMark the days in May. Bill the client in London.",
        "does jenkins run on kubernetes",
        "name: Widget Pro\nowner: Finance",
        "People with Parkinson's disease or Hodgkin lymphoma get an Allen key and a Hickman catheter.",
        "ALL STAFF MUST PASS HIPAA AND OSHA TRAINING. SEE THE CI/CD FAQ.",
        "仲裁庭由三名仲裁员组成，星期日为周休息日。",
        "高峰期可能延迟，黄金周除外。",
        "这 3 张表使用哈希分区，方向上没有问题。",
        "负责人：财务部",
        "| 姓名 | |\n| --- | --- |\n| 毕业院校 | |",
    ],
)
def test_ordinary_words_and_products_are_not_names(found, text):
    assert found(text) == []


@pytest.mark.parametrize(
    ("path", "values"),
    [
        ("hr/reviews/john_smith-2024.docx", ["john_smith"]),
        ("Maria Gonzalez CV.pdf", ["Maria Gonzalez"]),
        ("people/priya-raman/notes.md", ["priya-raman"]),
        ("SMITH_JOHN_offer.PDF", ["SMITH_JOHN"]),
        ("JohnSmith.pdf", ["JohnSmith"]),
        ("张伟_13800138000.pdf", ["张伟", "13800138000"]),
        ("inbox/ana@example.com.eml", ["ana@example.com"]),
        ("zhang_wei-2024.docx", ["zhang_wei"]),
        ("xiaoming-wang.pdf", ["xiaoming-wang"]),
        ("renshi/qingjia-zhidu.docx", []),
        ("Yuangong Shouce.pdf", []),
        ("cai_wu_bao_xiao_liu_cheng.md", []),
        ("company-policies/leave.md", []),
        ("员工手册/请假制度.md", []),
        ("Q3 Budget Review - Final/IMG_20240115_123456.jpg", []),
    ],
)
def test_values_in_file_names_are_found(found, detector, path, values):
    assert [value for _, value in found(path, detector.find_file_name)] == values
