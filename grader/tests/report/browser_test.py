#!/usr/bin/env python3
"""Opens kgrade's pages in Chromium, and uses them as a student would.

usage: browser_test.py KGRADE
"""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

SKIPPED = 77
ROOT = Path(__file__).resolve().parents[3]
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
PHONE = {"width": 360, "height": 640}
HOSTILE = (
    """// </code></script><script>document.title = "taken"</script> <img src=x onerror='document.title = 1'> &lt;"""
)

# It reads b as if that were stored column by column. Its blocks are 4 x 4.
TRANSPOSED = """\
__global__ void product(const float* a, const float* b, float* c, int m, int n, int k) {
    const int row = blockIdx.y * 4 + threadIdx.y, col = blockIdx.x * 4 + threadIdx.x;
    if (row >= m || col >= n) return;
    float sum = 0;
    for (int i = 0; i < k; ++i) sum += a[row * k + i] * b[col * k + i];
    c[row * n + col] = sum;
}
void solve(const float* a, const float* b, float* c, int m, int n, int k) {
    product<<<dim3((n + 3) / 4, (m + 3) / 4), dim3(4, 4)>>>(a, b, c, m, n, k);
}
"""

# Its cells are two words apart, and the second barrier is missing.
RACING = f"""\
__global__ void product(const float* a, const float* b, float* c, int m, int n, int k) {{
    __shared__ float cells[128];
    float sum = 0;
    for (int i = 0; i < k; ++i) {{
        cells[2 * threadIdx.x] = a[i];  {HOSTILE}
        __syncthreads();
        sum += cells[2 * (63 - threadIdx.x)];
    }}
    if (threadIdx.x == 0) c[0] = sum;
}}
void solve(const float* a, const float* b, float* c, int m, int n, int k) {{ product<<<1, 64>>>(a, b, c, m, n, k); }}
"""


def run_kgrade(folder: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([kgrade, *arguments], cwd=folder, capture_output=True, text=True, check=False)


class Pages(unittest.TestCase):
    folder: Path
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        from playwright.sync_api import sync_playwright

        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        (cls.folder / "racing.cu").write_text(RACING)
        (cls.folder / "transposed.cu").write_text(TRANSPOSED)
        shutil.copytree(ROOT / "grader/tests/release/format1", cls.folder / "class")
        check = ["check", "--course", str(ROOT), "--device", "cpu"]
        for status, command in [
            (
                1,
                [
                    *check,
                    "racing.cu",
                    "transposed.cu",
                    "-a",
                    "matmul",
                    "--shape",
                    "m=8,n=10,k=4",
                    "--html",
                    "wrong.html",
                ],
            ),
            (0, [*check, str(ROOT / "assignments/add/examples/naive.cu"), "--html", "slow.html"]),
            (0, ["report", "class/results"]),
        ]:
            ran = run_kgrade(cls.folder, *command)
            assert ran.returncode == status, ran.stdout + ran.stderr
        playwright = sync_playwright().start()
        cls.addClassCleanup(playwright.stop)
        cls.browser = playwright.chromium.launch(executable_path=chromium)
        cls.addClassCleanup(cls.browser.close)

    def open(self, name: str, **options: Any) -> Any:
        """The test fails if the page has an error, or asks for any other file."""
        page = self.browser.new_page(**options)
        self.addCleanup(page.close)
        address = (self.folder / name).as_uri()
        troubles: list[str] = []
        page.on("pageerror", lambda error: troubles.append(str(error)))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda request: request.url == address or troubles.append(request.url))
        self.addCleanup(self.assertEqual, troubles, [])
        page.goto(address)
        return page

    def test_opens_at_the_first_finding_with_its_race(self) -> None:
        page = self.open("wrong.html", viewport=PHONE)
        first = page.locator(":focus")
        self.assertIn("racing.cu", first.locator("h3").first.inner_text())
        self.assertTrue(0 <= first.bounding_box()["y"] < PHONE["height"] / 2)
        above, below = first.locator(".race").first.locator(".barrier").all()
        self.assertIn("no. 1, on line 6", above.inner_text())
        self.assertIn("no. 2, on line 6", below.inner_text())
        write, read = first.locator(".race").first.locator(".access").all()
        self.assertRegex(write.inner_text(), "writes .* on line 5")
        self.assertRegex(read.inner_text(), "reads .* on line 7")
        self.assertTrue(above.bounding_box()["y"] < write.bounding_box()["y"] < below.bounding_box()["y"])

    def test_a_findings_place_opens_its_line(self) -> None:
        page = self.open("wrong.html")
        page.locator("#part1-line9").click()
        link = page.locator(".finding h3 a").first
        link.click()
        self.assertEqual(
            "#" + page.locator("#part1-source [open] > summary").get_attribute("id"), link.get_attribute("href")
        )

    def test_only_an_earlier_page_of_a_check_is_written_over(self) -> None:
        (self.folder / "essay.html").write_text("<!doctype html><h1>My lab report</h1>")
        for name in ["racing.cu", "essay.html", "class/results/index.html"]:
            before = (self.folder / name).read_text()
            ran = run_kgrade(self.folder, "check", "-a", "matmul", "--html", name)
            self.assertEqual(ran.returncode, 2)
            self.assertIn(f"would write over {name}", ran.stderr)
            self.assertEqual((self.folder / name).read_text(), before)

    def test_a_students_text_stays_text(self) -> None:
        page = self.open("wrong.html")
        self.assertIn(HOSTILE, page.locator("#part1-line5").inner_text())
        self.assertEqual(page.title(), "2 files checked")
        self.assertEqual((page.locator("script").count(), page.locator("img").count()), (1, 0))

    def test_an_output_lights_its_thread_and_its_inputs(self) -> None:
        page = self.open("wrong.html")
        arrays = page.locator("#part2-arrays")

        def lit(standing: str) -> list[str]:
            return list(arrays.locator(f"td.{standing}").evaluate_all("cells => cells.map(cell => cell.dataset.key)"))

        arrays.locator(".output td").nth(4 * 10 + 5).click()
        page.keyboard.press("ArrowDown")
        page.keyboard.press("ArrowRight")
        self.assertRegex(
            arrays.locator(".said").inner_text(), r"^c\[5\]\[6\] is .* thread \(2, 1\) of block \(1, 1\) wrote"
        )
        self.assertEqual(lit("both"), ["0:20", "0:21", "0:22", "0:23", "1:26"])
        self.assertEqual(lit("extra"), ["1:24", "1:25", "1:27"])
        self.assertEqual(lit("missed"), ["1:6", "1:16", "1:36"])
        self.assertEqual(arrays.locator("td.of-block").count(), 16)
        places = "squares => squares.map(square => [...square.parentNode.children].indexOf(square))"
        self.assertEqual(arrays.locator(".launch .chosen").evaluate_all(places), [1 * 3 + 1, 1 * 4 + 2])

    def test_the_keyboard_opens_a_line_and_follows_a_lane_to_its_bank(self) -> None:
        page = self.open("wrong.html")
        page.locator("#part1-line9").click()
        page.locator("#part1-line7").focus()
        page.keyboard.press("Enter")
        page.keyboard.press("Tab")
        page.keyboard.press("End")
        page.keyboard.press("ArrowLeft")
        figure = page.locator("#part1-source [open] .warp")
        self.assertRegex(figure.locator(".said").inner_text(), "^Lane 30 .* in bank 2")
        self.assertEqual(figure.locator(".passes .row").count(), 2)
        bank = figure.locator(".banks > span").nth(2).bounding_box()
        self.assertAlmostEqual(figure.locator(".bytes > .chosen").bounding_box()["x"], bank["x"], delta=1)

    def test_a_slow_kernel_stands_on_the_ladder_and_shows_its_scattered_lanes(self) -> None:
        page = self.open("slow.html")
        self.assertIn("yours, estimated", page.locator(".bars .own").first.inner_text())
        self.assertGreater(page.locator(".bars").first.locator("li").count(), 3)
        self.assertIn("not coalesced", page.locator("[open] > summary").inner_text())
        self.assertGreater(page.locator("[open] .warp").first.locator(".bytes").count(), 8)
        self.assertIn("which is right", page.locator(".story .said").inner_text())

    def test_each_page_fits_a_phone_and_follows_the_dark(self) -> None:
        feedback = next((self.folder / "class/results/feedback").glob("*.html")).relative_to(self.folder)
        for name in ["wrong.html", "slow.html", str(feedback)]:
            with self.subTest(name):
                page = self.open(name, viewport=PHONE, color_scheme="dark")
                self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), PHONE["width"])
                colour = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g).map(Number)")
                self.assertLess(max(colour), 64)

    def test_the_class_is_sorted_and_filtered(self) -> None:
        page = self.open("class/results/index.html")
        head = page.locator("#students th.number").first
        head.click()
        head.click()
        cells = page.locator(f"#students td:nth-child({head.evaluate('cell => cell.cellIndex') + 1})").all_inner_texts()
        scores = [float(text.split("/")[0]) for text in cells if text[:1].isdigit()]
        self.assertGreater(len(set(scores)), 1)
        self.assertEqual(scores, sorted(scores, reverse=True))
        page.fill("#filter", "student twelve")
        self.assertEqual(page.locator("#students tbody tr:visible").count(), 1)


if __name__ == "__main__":
    kgrade = Path(sys.argv.pop(1)).resolve()
    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if chromium is None or importlib.util.find_spec("playwright") is None:
        print("Skipped: this needs Chromium, and Python's playwright.")
        sys.exit(SKIPPED)
    unittest.main()
