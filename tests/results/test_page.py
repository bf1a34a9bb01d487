"""The page of the recorded runs, in a real browser."""

import html
import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from bench_case import BENCH, RECORDED, main, read

# A browser's window cannot be as narrow as a phone, but a frame can.
PROBE = """<iframe src="index.html%s" width=%d height=%d></iframe><pre></pre><script>
onload = () => {
  const view = frames[0], page = view.document, root = page.documentElement;
  const all = selector => [...page.querySelectorAll(selector)];
  const is_in_sight = part => part.getBoundingClientRect().bottom <= view.innerHeight;
  const lacks = topic => ["img", ".answer", "pre", "code"].filter(s => !topic.querySelector(s));
  const address = part => part.getAttribute("src") ?? part.getAttribute("href");
  const found = {
    screens: root.scrollHeight / view.innerHeight,
    overflows: root.scrollWidth > root.clientWidth,
    first_screen: all("header, .box, .headline").filter(is_in_sight).map(part => part.innerText),
    open: all(".topic[open]").map(topic => topic.id),
    parts: all(".topic").map(topic => lacks(topic).join()),
    addresses: all("[src], [href]").map(part => address(part)[0]),
  };
  view.dispatchEvent(new Event("beforeprint"));
  found.folded_in_print = all("details:not([open])").length;
  document.querySelector("pre").textContent = JSON.stringify(found);
};
</script>"""


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        subprocess.run([BENCH, "report", "--out", cls.folder], check=True)

    def look(self, width: int, height: int, link: str = "") -> dict:
        probe = self.folder / "probe.html"
        probe.write_text(PROBE % (link, width, height))
        options = "--headless --no-sandbox --allow-file-access-from-files"
        options += f" --user-data-dir={self.folder}/profile"
        dump = subprocess.check_output(
            ["chromium", *options.split(), "--dump-dom", probe.as_uri()],
            text=True,
            stderr=subprocess.DEVNULL,
        )
        return json.loads(html.unescape(dump.split("<pre>")[1].split("</pre>")[0]))

    def test_on_a_desktop(self) -> None:
        found = self.look(1440, 900)
        first = " ".join(found["first_screen"])
        for words in (
            *(read(path)[0]["gpu"] for path in RECORDED),
            "Shared memory",
            "DRAM",
            "cycles",
        ):
            self.assertIn(words, first)
        self.assertEqual(
            sum(
                any(v in text for v in ("holds", "no longer", "depends"))
                for text in found["first_screen"]
            ),
            4,
        )
        self.assertLessEqual(found["screens"], 6)
        self.assertEqual((found["open"], found["folded_in_print"]), ([], 0))
        names = dict.fromkeys(row["experiment"] for row in read(RECORDED[0]))
        # Its winner is a call of the runtime, which has no kernel to show.
        self.assertEqual(found["parts"], ["pre" if n == "transfer/copy" else "" for n in names])
        self.assertEqual(set(found["addresses"]), {"#", "d"})  # its own anchors, and data:

    def test_on_a_phone(self) -> None:
        found = self.look(390, 844)
        self.assertLessEqual(found["screens"], 12)
        self.assertFalse(found["overflows"])

    def test_a_link_opens_its_answer(self) -> None:
        found = self.look(390, 844, "#texture-search")
        self.assertEqual((found["open"], found["overflows"]), (["texture-search"], False))


main(next((tool for tool in ("gnuplot", "chromium") if not shutil.which(tool)), ""))
