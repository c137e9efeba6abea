"""The page in Chromium, as a user works it. GPUGRAB_TEST_SCREENSHOTS is a folder for pictures."""

import contextlib
import gzip
import os
import re
import shutil
from pathlib import Path

import gpugrab
import numpy as np
import pytest
from charts import CORNERS, paint_chart, require_true_colours
from viewer import eventually, run_viewer

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)

SCENE = np.kron(np.arange(20, 164, dtype=np.uint8).reshape(6, 8, 3), np.ones((40, 40, 1), np.uint8))


@pytest.fixture(scope="module")
def browser():
    if (program := shutil.which("chromium")) is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path, request):
    """Opens the page on those cameras. It must log no error, and ask no other host for anything."""
    problems = []

    def open_page(*arguments):
        viewer = stack.enter_context(run_viewer(tmp_path, *arguments))
        page = stack.enter_context(browser.new_page(viewport={"width": 1280, "height": 800}))
        page.on("pageerror", problems.append)
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        page.on("request", lambda asked: viewer.host in asked.url or problems.append(asked.url))
        if folder := os.environ.get("GPUGRAB_TEST_SCREENSHOTS"):
            stack.callback(page.screenshot, path=Path(folder) / f"{request.node.name}.png")
        page.goto(viewer.url)
        expect(page.locator("#mean")).to_contain_text("mean")
        return page

    with contextlib.ExitStack() as stack:
        yield open_page
    assert problems == []


@contextlib.contextmanager
def simulate(tmp_path, scene):
    np.save(tmp_path / "scene.npy", scene)
    with gpugrab.Simulator(image=tmp_path / "scene.npy") as simulator:
        yield simulator


@pytest.fixture
def simulator(tmp_path):
    with simulate(tmp_path, SCENE) as simulator:
        yield simulator


@pytest.fixture
def page(simulator, show):
    return show(simulator.address)


def locate(page, x, y, size=(320, 240)):
    """A point of the fitted picture, on the page."""
    box = page.locator(".tile canvas").first.bounding_box()
    scale = min(box["width"] / size[0], box["height"] / size[1])
    return (
        box["x"] + box["width"] / 2 + scale * (x - size[0] / 2),
        box["y"] + box["height"] / 2 + scale * (y - size[1] / 2),
    )


def read_centre(page):
    pixel = "c.getContext('2d').getImageData(c.width / 2 + 9, c.height / 2 + 9, 1, 1)"
    return page.locator(".tile canvas").evaluate(f"c => [...{pixel}.data]")[:3]


def find_feature(page, name, place="#common"):
    return page.locator(f"{place} [data-name={name}]")


def test_nothing_covers_the_first_picture(page):
    """What lay over it would also take the mouse's first move."""
    page.add_init_script(
        """new MutationObserver(() => {
          if (document.querySelector("#mean")?.textContent.includes("mean"))
            window.firstLook ??= { isCovered: !document.querySelector(".trouble").hidden };
        }).observe(document, { childList: true, subtree: true })"""
    )
    page.reload()
    expect(page.locator("#mean")).to_contain_text("mean")
    assert page.evaluate("window.firstLook") == {"isCovered": False}


def test_the_mouse_reads_zooms_and_draws_a_region(page):
    assert read_centre(page) == SCENE[125, 165].tolist()
    page.mouse.move(*locate(page, 100.5, 60.5))
    expect(page.locator(".probe")).to_have_text(
        "x 100, y 60: R {} · G {} · B {}".format(*SCENE[60, 100])
    )
    for _ in range(7):
        page.mouse.wheel(0, -200)
    expect(page.locator(".about")).to_contain_text("9600%")
    expect(page.locator(".probe")).to_contain_text("x 100, y 60")

    page.get_by_role("button", name="Fit").click()
    page.get_by_role("button", name="Draw region").click()
    page.mouse.move(*locate(page, 120, 80))
    page.mouse.down()
    page.mouse.move(*locate(page, 80, 40))
    page.mouse.up()
    expect(page.locator("#metered")).to_have_text("Region 40x40+80+40")
    expect(page.locator("#range")).to_have_text(f"{SCENE[60, 100, 0]} to {SCENE[60, 100, 2]}")
    expect(page.locator("#focus-value")).to_have_text(re.compile(r"[1-9]\d*\.\d\d"))

    page.get_by_role("tab", name="Pipeline").click()
    page.get_by_role("button", name="Send only the region").click()
    expect(page.locator(".about")).to_contain_text("40 × 40")  # noqa: RUF001
    eventually(lambda: read_centre(page) == SCENE[60, 100].tolist())
    expect(page.locator("#range")).to_have_text(f"{SCENE[60, 100, 0]} to {SCENE[60, 100, 2]}")
    page.get_by_role("button", name="From this picture").click()
    eventually(lambda: len(set(read_centre(page))) == 1)
    page.get_by_role("button", name="Send the whole sensor").click()
    expect(page.locator(".about")).to_contain_text("320 × 240")  # noqa: RUF001


def test_the_keyboard_alone_does_the_job(page, simulator, tmp_path):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    def tab_to(selector, key="Tab"):
        for _ in range(60):
            if page.locator(selector).first.evaluate(
                "element => element === document.activeElement"
            ):
                return
            press(key)
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".tile canvas")
    press("1", "ArrowRight", "Shift+ArrowDown")
    expect(page.locator(".probe")).to_contain_text("x 161, y 160")
    press("r", "Enter", "Shift+ArrowLeft", "Shift+ArrowUp", "Enter")
    expect(page.locator("#metered")).to_have_text(re.compile(r"Region 40x40\+12[12]\+12[01]"))
    press("s")
    expect(page.locator("#notice")).to_contain_text(".png")

    tab_to("#common [data-name=ExposureTime] input")
    page.keyboard.type("40000")
    press("Enter")
    eventually(lambda: simulator["ExposureTime"] == 40000)
    tab_to(".tile canvas", "Shift+Tab")
    press("c")
    eventually(lambda: read_centre(page) == [255, 0, 0])

    tab_to("#camera-tab")
    press("ArrowRight")
    tab_to("#pipeline-text")
    press("End")
    page.keyboard.type(" resize=64x48")
    press("Control+Enter")
    expect(page.locator(".about")).to_contain_text("→ 64")
    tab_to("#setup-name", "Shift+Tab")
    press("Enter")
    expect(page.locator("#notice")).to_contain_text("Saved setup.ini")
    assert re.search(
        r"main=region=\S+ resize=64x48\n[\s\S]*ExposureTime=40000",
        (tmp_path / "setup.ini").read_text(),
    )


def test_features_are_found_and_set_with_their_limits(page, simulator):
    gain = find_feature(page, "Gain")
    expect(gain).to_contain_text(re.compile("0 to 48.*dB"))
    gain.get_by_role("textbox").fill("99")
    page.keyboard.press("Enter")
    expect(gain.get_by_role("alert")).to_contain_text("48")
    expect(gain.get_by_role("textbox")).to_have_value("0")
    gain.get_by_role("slider").fill("250")
    eventually(lambda: simulator["Gain"] == 12)
    find_feature(page, "PixelFormat").get_by_role("combobox").select_option("Mono12p")
    expect(page.locator(".about")).to_contain_text("Mono12p")

    page.get_by_role("searchbox").fill("reverse")
    expect(page.locator(".feature:visible")).to_have_text(
        [re.compile("ReverseX"), re.compile("ReverseY")]
    )
    page.get_by_label("ReverseY").check()
    eventually(lambda: simulator["ReverseY"])
    simulator["ReverseX"] = True
    expect(page.get_by_label("ReverseX")).to_be_checked()
    page.get_by_role("searchbox").fill("no such thing")
    expect(page.get_by_text("No feature matches")).to_be_visible()

    page.get_by_role("searchbox").fill("")
    page.get_by_label("Automatic exposure", exact=True).check()
    expect(page.locator("#exposure-state")).to_have_text("settled")
    expect(gain.get_by_role("textbox")).to_have_value("0")


def test_the_pipeline_shows_errors_in_place_and_its_time(page):
    page.get_by_role("tab", name="Pipeline").click()
    for text, word in [
        ("gamma=srgb reszie=9x9 flip=h", "reszie=9x9"),
        ("crop=999x9+0+0 flip=h", "crop=999x9+0+0"),
        ("flip=h dark=../dark.npy", "dark=../dark.npy"),
    ]:
        page.get_by_label("Pipeline text").fill(text)
        page.get_by_role("button", name="Apply").click()
        expect(page.locator("#pipeline-error mark")).to_have_text(word)
        expect(page.get_by_label("Pipeline text")).to_have_value(text)

    page.get_by_label("Name of a new pipeline").fill("tensor")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Pipeline to show")).to_have_value("tensor")
    page.get_by_label("Pipeline text").fill("resize=32x32 output=chw16f")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".about")).to_contain_text("→ 32")
    expect(page.locator("#kernel-time")).to_have_text(
        re.compile(r"[CG]PU time: [\d.]+ (µs|ms) a frame")
    )
    page.get_by_role("button", name="Automatic window").click()
    expect(page.get_by_label("Pipeline text")).to_have_value(re.compile("window=auto$"))
    page.get_by_label("Pipeline to show").select_option("main")
    expect(page.locator(".about")).to_contain_text("→ 320")


def test_losses_and_a_reconnection_are_shown(page, simulator):
    page.get_by_role("tab", name="Health").click()
    simulator["SimFrameLossRatio"] = 0.5
    expect(page.locator("[data-counter=missed]")).to_have_class("bad")
    expect(page.locator("#findings .bad")).to_be_visible()
    simulator["SimFrameLossRatio"] = 0

    simulator["SimOutageTime"] = 3_600_000
    simulator.execute("DeviceReset")
    expect(page.locator(".rate")).to_contain_text("No frame for")
    expect(page.locator(".state")).to_have_text("reconnecting")
    expect(page.locator(".trouble")).to_contain_text("Waiting for it to come back")
    simulator["SimOutageTime"] = 0
    simulator.execute("DeviceReset")
    expect(page.locator("[data-counter=reconnects]")).to_have_text("1")
    expect(page.locator(".trouble")).to_be_hidden()
    simulator["SimLight"] = 0
    expect(page.locator("#mean")).to_have_text("mean 0")


def test_cameras_stand_side_by_side_and_the_tools_follow_the_chosen_one(simulator, show, tmp_path):
    page = show(simulator.address, "sim", "--set", "Width=320", "--set", "Height=240")
    first, second = (tile.bounding_box() for tile in page.locator(".tile").all())
    assert (first["y"], first["x"] + first["width"] < second["x"]) == (second["y"], True)

    page.locator(".tile canvas").nth(1).click()
    expect(page.locator("#chosen")).to_have_text("camera2")
    page.get_by_role("button", name="Record").click()
    expect(page.locator(".recording:visible")).to_have_text(re.compile(r"[1-9]\d* recorded"))
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#notice")).to_contain_text("Recorded")
    assert len(gpugrab.Recording(next(tmp_path.glob("camera2-*")))) > 0


def test_text_from_a_camera_stays_text(show, tmp_path):
    attack = "<img src=x onerror=alert(1)><b>%n"
    escaped = attack.replace("<", "&lt;")
    with gpugrab.Camera("sim") as camera:
        camera.save_twin(tmp_path / "plain.twin")

    twin = gzip.decompress((tmp_path / "plain.twin").read_bytes()).decode()
    hostile = twin.replace("Packets lost", escaped).replace("<Unit>dB<", f"<Unit>{escaped}<")
    hostile = hostile.replace('"AnalogControl"', '"__proto__"').replace(
        ">AnalogControl<", ">__proto__<"
    )
    (tmp_path / "hostile.twin").write_bytes(gzip.compress(hostile.encode()))
    with gpugrab.Simulator(twin=tmp_path / "hostile.twin") as simulator:
        page = show(simulator.address, "--set", "Height=64", "--set", f"DeviceUserID={attack}")
        expect(find_feature(page, "Gain")).to_contain_text(attack)
        expect(find_feature(page, "SimLossRatio", "#tree")).to_have_attribute("title", attack)
        expect(find_feature(page, "DeviceUserID", "#tree").locator("input")).to_have_value(attack)
        expect(page.locator(".tile h2")).to_have_text("camera1")
        assert page.locator("b, img:not(h1 img)").count() == 0

    source = "".join(
        path.read_text() for path in (Path(__file__).parents[2] / "src/cli/view/page").glob("*.js")
    )
    assert not re.search(r"HTML\b[ =(]*[=(]|eval\(|document\.write", source)


def test_the_page_leads_through_the_calibration(show, tmp_path):
    def take(kind, name):
        page.get_by_role("button", name=name).click()
        return page.locator(f"[data-kind={kind}] output")

    chart = np.rint(65535 * paint_chart()).astype(np.uint16)
    with simulate(tmp_path, np.full_like(chart, 30000)) as simulator:
        page = show(simulator.address, "--set", "PixelFormat=BayerRG12", "--pipeline", "black=9")
        page.get_by_role("tab", name="Calibrate").click()
        expect(take("dark", "Take the dark frame")).to_contain_text("cap the lens")
        simulator["SimLight"] = 0
        expect(page.locator("#mean")).to_have_text("mean 0")
        expect(take("dark", "Take the dark frame")).to_contain_text("error left")
        simulator["SimLight"] = 1
        expect(page.locator("#mean")).not_to_have_text("mean 0")
        expect(take("flat", "Take the flat field")).to_contain_text("error left")
        expect(take("defects", "Find defects")).to_contain_text("0 of 120000 pixels")
        maps = page.locator("#pipeline-text").input_value()
        assert re.fullmatch(r"dark=camera1-dark-\S+ flat=camera1-flat-\S+ defects=\S+\.png", maps)
        page.goto("about:blank")

    with simulate(tmp_path, chart) as simulator:
        page = show(
            simulator.address,
            "--set",
            "PixelFormat=BayerRG12",
            "--pipeline",
            "flip=h resize=200x150",
        )
        page.get_by_role("tab", name="Calibrate").click()
        report = take("colour", "Mark the chart")
        for x, y in CORNERS:
            page.mouse.click(*locate(page, 200 - x / 2, y / 2, (200, 150)))
        expect(report).to_contain_text("error left")
        require_true_colours(page.locator("#pipeline-text").input_value())
