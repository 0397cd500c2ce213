import pytest

PRIVATE_KEY = (
    "-----BEGIN RSA PRIVATE KEY-----\nMIIBOgIBAAJBAKj34GkxFhD90vcNLYLI\nnFX6Ow==\n-----END RSA PRIVATE KEY-----"
)

VALUES = [
    ("CREDIT_CARD", "卡号{}已停用", "4111111111111111"),
    ("CREDIT_CARD", "卡号{}已停用", "４１１１１１１１１１１１１１１１"),
    ("CREDIT_CARD", "退款至{}。", "6212 3456 7890 1234 569"),
    ("CREDIT_CARD", "Use {} 12/29 for it", "4111-1111-1111-1111"),
    ("CREDIT_CARD", "Paid with {} today", "3782 822463 10005"),
    ("CREDIT_CARD", "Card number: {}", "1234 5678 9012 3456"),
    ("PHONE_NUMBER", "请打{}找我", "13800138000"),
    ("PHONE_NUMBER", "请打{}找我", "＋８６　１３８－００１３－８０００"),
    ("PHONE_NUMBER", "前台（{}）", "010-62345678"),
    ("PHONE_NUMBER", "Try {}.", "(415) 555-0132 ext. 12"),
    ("PHONE_NUMBER", "Try ({}).", "+44 (0)20 7946 0958"),
    ("PHONE_NUMBER", "Call me on {} tonight", "555 0132"),
    ("PHONE_NUMBER", "{} (mobile)", "9123 4567"),
    ("PHONE_NUMBER", "Try {} now", "+49 30/1234567"),
    ("PHONE_NUMBER", "Try {} - 9 to 5", "+44 20 7946 0958"),
    ("PHONE_NUMBER", "请打{}找我", "+1 (415) 555 - 0132"),
    ("PHONE_NUMBER", "Try {}.", "0044 20 7946 0958"),
    ("CN_ID", "他的{}已登记", "11010519491231002X"),
    ("CN_ID", "身份证号{}有误", "110105194912310021"),
    ("EMAIL_ADDRESS", "发到{}即可", "li.lei@corp.internal"),
    ("EMAIL_ADDRESS", "Write to '{}'.", "o'neil+tax@mail.example.co.uk"),
    ("EMAIL_ADDRESS", "发到{}。", "ａｂ＠ｅｘａｍｐｌｅ．ｃｎ"),
    ("IBAN_CODE", "Pay {} from today", "DE89 3704 0044 0532 0130 00"),
    ("IBAN_CODE", "pay {} this week", "be68 5390 0754 7034"),
    ("US_SSN", "It is {}.", "536-22-1987"),
    ("US_SSN", "SSN {}", "536221987"),
    ("PASSPORT", "护照号{}已过期", "E12345678"),
    ("PASSPORT", "My passport number is {} until 2031", "C03005988"),
    ("IP_ADDRESS", "来自{}的请求", "93.184.216.34"),
    ("IP_ADDRESS", "from {}.", "2606:2800:220:1::1946"),
    ("LOCATION", "Send it to {}. Thanks", "12 Harbour View Road, Apt 4, Salem, MA 01970"),
    ("LOCATION", "Büro: {}", "Lindenstraße 5, 10115 Berlin"),
    ("LOCATION", "请寄到{}，谢谢", "北京市朝阳区建国路88号2栋301室"),
    ("CREDIT_CARD", "Card used for this order: {}", "4111 1111 1111 1111"),
    ("CREDIT_CARD", "Order: {}", "4111111111111111"),
    ("PHONE_NUMBER", "Call me about the case: {}", "+44 20 7946 0958"),
    ("PHONE_NUMBER", "Ring about the invoice {}", "415-555-0132"),
    ("PHONE_NUMBER", "Reference: {}", "(415) 555-0132"),
    ("PHONE_NUMBER", "She is on {} today", "4412 8830"),
    ("PHONE_NUMBER", "聯絡電話：{}", "9123 4567"),
    ("PHONE_NUMBER", "<TEL_{}>", "13800138000"),
    ("CREDIT_CARD", "<CARD_{}_abcdef>", "4111111111111111"),
    ("US_SSN", "<US_SSN_{}>", "536221987"),
    ("PASSPORT", "護照號碼：{}", "312845660"),
    ("NATIONAL_ID", "請核對{}。", "A123456789"),
    ("NATIONAL_ID", "Holder {} signed", "A123456(3)"),
    ("NATIONAL_ID", "身份證號碼：{}", "A123456(7)"),
    ("NATIONAL_ID", "National Insurance number {}, paid", "PX 62 18 44 B"),
    ("BANK_ACCOUNT", "Pay to account no. {} by 1 May", "31926819"),
    ("BANK_ACCOUNT", "銀行帳號：{}", "004-512-883104"),
    ("DATE_OF_BIRTH", "He was born in Leeds on {}.", "4 March 1979"),
    ("DATE_OF_BIRTH", "DOB (dd/mm/yyyy): {}", "09/12/1984"),
    ("DATE_OF_BIRTH", "女，{}出生", "1985年3月9日"),
    ("IP_ADDRESS", "The server at {} is down", "5.1.2.4"),
    ("LOCATION", "Write to {} today", "27 bis, rue du Bac, 75007 Paris"),
    ("LOCATION", "Ana's flat:\n{}\nIt is empty.", "Keizersgracht 212\n1016 DX Amsterdam\nNetherlands"),
    ("LOCATION", "It is {}.", "Am Alten Hafen 3a, 27568 Bremerhaven"),
    ("LOCATION", "Ana Ruiz, {}", "14 Wren Close, Reading RG1 4QT"),
    ("LOCATION", "Post goes to {} until May", "CMR 427 Box 1180, APO AE 09630"),
    ("LOCATION", "Write to:\n{}\nThanks", "USS Halsey\nFPO AP 96667-1298"),
    ("LOCATION", "She lives at {} now.", "the corner of Alder Street and Marlowe Vale"),
    ("LOCATION", "Deliver to {}.", "1204 880 Dundas Street\nToronto, ON\nCanada"),
    ("LOCATION", "Since 2019 {} has stood empty.", "12 Elm Road"),
    ("LOCATION", "Send it to {} by Friday.", "7 Fenwick Road Unit 3 Otley United Kingdom"),
    ("LOCATION", "He moved to {} last year.", "Molenweg 2, 9621AB, Slochteren"),
    ("LOCATION", "Ship to {} today.", "Via Verdi 5, 20099, Sesto San Giovanni (MI)"),
    ("LOCATION", "Ship to {} today.", "Calle Mayor s/n, 28013 Madrid"),
    ("LOCATION", "* {}\nThanks", "Lindenstraße 5\n* 10115 Berlin"),
    ("PHONE_NUMBER", "Is {} still your phone?", "612 34 56 78"),
    ("LOCATION", "寄到{}，謝謝", "新北市板橋區文化路二段182巷3弄7號4樓之1"),
    ("SECRET", "key {} leaked", "AKIA" + "Q3EXAMPLE7KEY9ZZ"),
    ("SECRET", "postgres://app:{}@db.internal/main", "p%2Fs@word1"),
    ("SECRET", "DB_PASSWORD={}", "swordfish"),
    ("SECRET", '"api_key": "{}",', "a8f3k2m9x7q1"),
    ("SECRET", "The wifi password is {}.", "Summer#2024"),
    ("SECRET", "密码是{}，请保密", "abc123"),
    ("SECRET", "The wifi password is {}.", "letmein"),
    ("SECRET", "密码是{}，请保密", "sunshine"),
    ("SECRET", "Authorization: Bearer {}", "9f8e7d6c5b4a39281706"),
    ("SECRET", "```\n{}\n```", PRIVATE_KEY),
]


@pytest.mark.parametrize(("kind", "template", "value"), VALUES)
def test_the_value_goes_and_the_words_around_it_stay(found, detector, kind, template, value):
    assert found(template.format(value), detector.find_patterns) == [(kind, value)]


@pytest.mark.parametrize(
    "text",
    [
        "trace 3f2b8c1e-7a4d-4e21-9415-5550132aa0b1",
        "Order 7204418 shipped 2025-06-02 09:15:00",
        "订单号4111111111111111已发货，金额13500元",
        "Version 8.5.1.2 listens on 10.0.0.1, 127.0.0.1 and 192.168.1.20:4000",
        "It costs $1,200,000, or 1 200 000 in 2024-2025; ISBN 978-3-16-148410-0",
        "Call the service on 2025-06-02, up to 10000000 times",
        "quota = 17179869184 at 1700000000000",
        "git@example.com:team/site.git holds logo@2x.png and 00:1A:2B:3C:4D:5E",
        "The password is stored safely. Password: must be long.",
        "password: <your password>\ntoken: ${TOKEN}\nmax_tokens: 1000",
        "The password is incorrect. My password was unchanged, the PIN is disabled. Your password is reusable.",
        "Growth was +12 (2024) and +1 200 - 300",
        "Renew your passport by 2031.",
        "We met in Paris, near the High Street, to list 10 Google Drive tips.",
        "See clause 4.2.1.3 and 7.1.1.2.\n\n5.1.2.4 Fees\n\n按第3.2.1.1条处理",
        "Part number 212-555-0147 is in service bulletin 737-53-1248.\nPart: 415-555-0132",
        "Staff born before 6 April 1960, or born 6 April 1970 or later, retire on 1 May 2031.",
        "| 出生时间 | 退休年龄 |\n| --- | --- |\n| 1965年1月 | 60岁1个月 |",
        "The engine runs at 1200-1500 rpm, and sales rose to 125 400 000.",
        "We moved to Drupal 10 on Windows 11, 2024 Edition. See Chapter 3, Unit 2, and Route 53.",
        "The 2024 Food Drive starts at Level 2. Take 5 Steps Forward via Slack 3 times.",
        "Meet at Starbucks 10 minutes early, at Heathrow Terminal 5, or at Berlin 2024, Germany.\n\n5 Year Road Map",
        "Prices rose to 12.50 13.75 on 2024 05 12, and the limit to 2147483647.",
        "Clause 52.204-24 bans some phone makers.",
        "She spoke at the 1961 Westercon, 1968 Worldcon and more.",
        "We work at the intersection of Design and Engineering, in the corner of the room and the hall.",
        "通过这个渠道3号就能收到。",
        "我们在北京开会，坐地铁10号线。",
    ],
)
def test_other_numbers_and_places_stay(found, text):
    assert found(text) == []


def test_overlapping_values_become_one(found):
    assert found("发到13800138000@example.cn吧") == [("EMAIL_ADDRESS", "13800138000@example.cn")]
    assert found("see X-415-555-0132 now", patterns={"STAFF": r"X-\d{3}"}) == [("PHONE_NUMBER", "X-415-555-0132")]


@pytest.mark.parametrize("gap", [", ", "、", " or "])
@pytest.mark.parametrize(
    ("label", "form"),
    [("Phones: ", "555 01{}"), ("SSNs: ", "5362219{}"), ("护照", "E123456{}"), ("身份证", "1101054912310{}")],
)
def test_a_label_covers_its_whole_list_and_names_are_still_found(found, label, form, gap):
    values = [form.format(number) for number in range(10, 50)]
    text = f"{label}{gap.join(values)}\n\nAsk Maria Gonzalez."
    assert [value for _, value in found(text)] == [*values, "Maria Gonzalez"]


def test_neighbouring_values_stay_apart(found):
    assert [value for _, value in found("13800138000 13900139000/a@b.cn")] == ["13800138000", "13900139000", "a@b.cn"]


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("Pay with {} now", "4111 1111\n1111 1111"),
        ("Try {} now", "+44 20\r\n7946 0958"),
        ("Write to {} now", "ana.ruiz@\nexample.com"),
        ("Write to {} now", "ana\u200b.ruiz@example.com"),
        ("Write to {} now", r"ana\_ruiz@example.com"),
        ("[write](mailto:{})", "ana%40example.com"),
        ("[ring](tel:{})", "%2B14155550132"),
        ("| Team | Phone | Budget |\n| --- | --- | --- |\n| Sales | {} | 1200000 |", "5550132"),
        ("| 部门 | 护照 |\n| --- | --- |\n| 销售 |{}|", "G12345678"),
        ("| Field | Value |\n| --- | --- |\n| Phone | {} |\n| Budget | 1200000 |", "5550132"),
        ("| Site | Password |\n| --- | --- |\n| shop | {} |", "swordfish"),
        ("total: 1200000\nhome_phone: {}", "5550132"),
        ("住址：{}", "阳光小区3-2-101"),
    ],
)
def test_values_in_links_cells_and_across_lines(found, template, value):
    assert [each for _, each in found(template.format(value))] == [value]
