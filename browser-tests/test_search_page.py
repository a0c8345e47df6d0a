"""The search page and the embedded box, as a visitor uses them."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pytest
from harness import Site, Souluo, assert_sound
from playwright.sync_api import Browser, Page, Request, expect

WORDS = ["学生", "申请", "材料", "学院", "审核", "公示", "课程", "实验", "报名", "考试", "教师", "讲座", "宿舍", "食堂"]
MARKUP = "<img src=/loaded onerror=alert(1)>"


@dataclass
class World:
    search: str
    school: Site
    library: Site


def article(title: str, seed: int, rest: str = "") -> str:
    draw = random.Random(seed)
    text = "。".join("".join(draw.choices(WORDS, k=8)) for _ in range(8))
    return (
        f'<html lang="zh-CN"><title>{title}</title><meta name="PubDate" content="{2020 + seed % 2}-03-{seed % 28 + 1}">'
        f'<meta name="ColumnName" content="{["通知", "新闻", "政策"][seed % 3]}">'
        f"<h1>{title}</h1><p>奖学金{text}。</p>{rest}"
    )


def site_of(address: str, name: str, seeds: range) -> Site:
    pages = {f"/{seed}": article(f"奖学金{name}第{seed}号", seed) for seed in seeds}
    links = "".join(f'<a href="{path}">{path}</a>' for path in pages)
    return Site(address, pages | {"/": f"<title>{name}</title>{links}"})


@pytest.fixture(scope="module")
def world(tmp_path_factory: pytest.TempPathFactory) -> Iterator[World]:
    school, library = site_of("127.0.0.2", "评审", range(24)), site_of("127.0.0.3", "借阅", range(100, 104))
    active = (
        f'<script src="/loaded"></script><link rel=stylesheet href="/loaded">{MARKUP}<a href="/form.txt">申请表格</a>'
    )
    school.pages["/0"] = article("蒲公英 " + MARKUP.replace("<", "&lt;"), 0, active)
    school.pages["/form.txt"] = "奖学金申请表：姓名、学号、院系。"
    souluo = Souluo(tmp_path_factory.mktemp("data"))
    # A pale colour, and a base path: every test then shows that both work.
    settings = 'colour = "#ffd500"\npublic-url = "http://search.example/find/"\npublish = true'
    (souluo.data / "souluo.toml").write_text(settings)
    souluo.run("crawl", school.url, library.url)
    with souluo.serving("serve") as origin:
        yield World(f"{origin}/find", school, library)


def test_search_filter_sort_and_page(page: Page, world: World) -> None:
    page.goto(world.search)
    assert_sound(page)
    page.get_by_role("combobox").fill("奖学金")
    page.keyboard.press("Enter")
    expect(page.get_by_text("找到 29 条结果")).to_be_visible()
    page.get_by_text("网站", exact=True).click()
    assert_sound(page)
    page.get_by_role("link", name=f"{world.school.host} 25").click()
    expect(page.get_by_text("找到 25 条结果")).to_be_visible()
    page.get_by_text("时间", exact=True).click()
    page.get_by_role("link", name="2021 年 12").click()
    page.locator("summary", has_text="按相关度").click()
    page.get_by_role("link", name="按时间").click()
    expect(page.locator(".hits time").first).to_have_text("2021-03-24")
    page.get_by_role("link", name="下一页").click()
    expect(page.locator(".hits time")).to_have_text(["2021-03-04", "2021-03-02"])
    page.get_by_role("link", name="清除筛选").click()
    expect(page.get_by_text("找到 29 条结果")).to_be_visible()


def test_completions_follow_the_keyboard_and_the_mouse(page: Page, world: World) -> None:
    page.goto(world.search)
    field = page.get_by_role("combobox")
    field.fill("奖学金借")
    expect(page.get_by_role("option")).to_have_count(4)
    assert_sound(page)
    page.keyboard.press("ArrowUp")
    expect(field).to_have_value(page.get_by_role("option").last.inner_text())
    page.keyboard.press("Escape")
    expect(field).to_have_value("奖学金借")
    page.keyboard.press("ArrowDown")
    page.get_by_role("option", name="奖学金借阅第101号").click()
    expect(page.locator(".hits h2").first).to_have_text("奖学金借阅第101号")


def test_an_input_method_keeps_its_keys(page: Page, world: World) -> None:
    page.goto(world.search)
    field, browser = page.get_by_role("combobox"), page.context.new_cdp_session(page)
    field.fill("奖学金")
    expect(page.get_by_role("option")).to_have_count(10)
    browser.send("Input.imeSetComposition", {"text": "jie", "selectionStart": 3, "selectionEnd": 3})
    for key in ("ArrowDown", "Enter"):
        browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})
    expect(field).to_have_value("奖学金jie")
    expect(page.get_by_role("option")).to_have_count(0)
    browser.send("Input.insertText", {"text": "借"})
    expect(page.get_by_role("option")).to_have_count(4)
    assert page.url == world.search


def test_a_click_goes_to_the_page_and_is_reported_once(page: Page, world: World) -> None:
    reports: list[Request] = []
    page.context.on("request", lambda request: reports.extend([request] if "/find/click" in request.url else []))
    page.goto(f"{world.search}/search?q=奖学金借阅第101号")
    with page.context.expect_event("request", lambda request: "/click" in request.url):
        page.locator(".hits h2 a").first.click()
    expect(page).to_have_url(f"{world.library.url}/101")
    assert [report.method for report in reports] == ["POST"]
    assert page.request.post(reports[0].url).status == 204


def test_why_opens_in_place(page: Page, world: World) -> None:
    page.goto(f"{world.search}/search?q=申请表格")
    expect(page.locator(".hits li").first).to_contain_text("来自：蒲公英")
    page.get_by_role("link", name="为何排在这里").first.click()
    expect(page.get_by_role("row", name=re.compile(r"含有所搜的字 \+\d"))).to_be_visible()
    assert "why" not in page.url
    assert_sound(page)


def test_a_snapshot_is_marked_and_loads_nothing(page: Page, world: World) -> None:
    page.goto(f"{world.search}/search?q=蒲公英")
    world.school.requested.clear()
    page.get_by_role("link", name="快照").click()
    expect(page.locator("article h1")).to_have_text(f"蒲公英 {MARKUP}")
    expect(page.locator("article mark")).to_have_text(["蒲公英"])
    page.get_by_role("link", name="只看正文").click()
    expect(page.locator("article h1 mark")).to_have_text("蒲公英")
    assert not world.school.requested
    # axe-core needs timers, which the sandbox stops.
    page.route("**/*?url=*", lambda route: route.fulfill(response=route.fetch(), headers={"content-type": "text/html"}))
    for _ in range(2):
        page.locator(".stored a").first.click()
        assert_sound(page)


def test_other_pages_and_languages(page: Page, world: World) -> None:
    for path in ("add-site", "login", "nowhere", "search?q=qqqq"):
        page.goto(f"{world.search}/{path}")
        assert_sound(page)
    page.get_by_role("link", name="繁體中文").click()
    expect(page.get_by_text("找不到與「qqqq」相關的頁面。")).to_be_visible()
    page.get_by_role("link", name="English").click()
    expect(page.get_by_text("No page matches")).to_be_visible()


def test_it_works_without_scripts_and_weighs_little(browser: Browser, world: World) -> None:
    for has_scripts in (False, True):
        with browser.new_context(java_script_enabled=has_scripts, locale="zh-CN") as context:
            page, requests = context.new_page(), list[Request]()
            page.on("requestfinished", requests.append)
            page.goto(f"{world.search}/search?q=奖学金", wait_until="networkidle")
            assert all(request.url.startswith(world.search) for request in requests)
            assert 0 < sum(request.sizes()["responseBodySize"] for request in requests) < 20_000
            page.get_by_text("栏目", exact=True).click()
            page.get_by_role("link", name=re.compile("政策")).click()
            page.get_by_role("link", name="为何排在这里").nth(2).click()
            expect(page.locator("#r3 .chart")).to_be_visible()


@pytest.mark.parametrize(("option", "hosts"), [("", 1), ('data-site="*"', 2)])
def test_the_box_on_a_crawled_site(page: Page, world: World, option: str, hosts: int) -> None:
    tag = f'<script src="{world.search}/embed.js" {option} async></script>'
    world.library.pages["/box"] = (
        f'<html lang="zh-CN"><title>借阅</title><style>input{{display:none}}</style><p>借阅{tag}'
    )
    page.goto(f"{world.library.url}/box")
    page.get_by_role("combobox").fill("奖学金")
    expect(page.get_by_role("option")).to_have_count(4 if hosts == 1 else 10)
    page.keyboard.press("Enter")
    expect(page.locator(".popup li mark").first).to_have_text("奖学金")
    assert len({text.split(":")[0] for text in page.locator(".popup cite").all_inner_texts()}) == hosts
    assert_sound(page)
    with page.context.expect_event("request", lambda request: "/find/click" in request.url):
        page.locator(".popup li a").first.click()


def test_the_box_on_another_site_leads_to_the_search_page(page: Page, world: World) -> None:
    tag = f'<script src="{world.search}/embed.js" data-site="{world.library.host}"></script>'
    page.goto(Site("127.0.0.4", {"/": f"<html lang=en><body>{tag}"}).url)
    page.get_by_role("combobox", name="Search").fill("奖学金")
    page.keyboard.press("Enter")
    expect(page.get_by_text("找到 4 条结果")).to_be_visible()
