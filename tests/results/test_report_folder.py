"""What a report does to the files in its folder, and what it gives away."""

import html
import json
import os
import resource
import shutil
import subprocess
from urllib.parse import unquote

from bench_case import BENCH, BenchCase, main
from synthetic import Row, make_run


def small_run(card: int = 0, *experiments: str, **cells: str) -> list[Row]:
    names = {f"made/{name}" for name in experiments or ["latency"]}
    return [row | cells for row in make_run(card) if row["experiment"] in names]


class FolderCase(BenchCase):
    def report(self, rows: list[Row], *options: str, status: int = 0) -> str:
        name = self.save("a.csv", rows)
        return self.bench("report", name, "--out", "out", *options, status=status).stderr

    def contents(self) -> dict[str, bytes]:
        out = self.folder / "out"
        return {
            str(path.relative_to(out)): path.read_bytes()
            for path in out.rglob("*")
            if path.is_file()
        }

    def edit(self, name: str, addition: str = "\n") -> bytes:
        with (self.folder / "out" / name).open("a") as file:
            file.write(addition)
        return self.contents()[name]


class Replacing(FolderCase):
    def test_a_second_report_leaves_what_a_first_would(self) -> None:
        self.report(small_run(1))
        fresh = self.contents()
        shutil.rmtree(self.folder / "out")
        self.report(small_run(0, "latency", "read"), "--png")
        self.assertEqual(self.report(small_run(1)), "Wrote out/index.html\n")
        self.assertEqual(self.contents(), fresh)

    def test_an_edited_style_stays_and_takes_effect(self) -> None:
        self.report(small_run())
        style = self.edit("plots/style.gp", "chart_width = 654\n")
        for card in (1, 2):
            self.assertIn("Kept your out/plots/style.gp", self.report(small_run(card)))
            self.assertEqual(self.contents()["plots/style.gp"], style)
            self.assertIn(b'width="654"', self.contents()["made-latency.svg"])
        (self.folder / "out/plots/style.gp").unlink()
        self.report(small_run())
        self.assertIn(b'width="900"', self.contents()["made-latency.svg"])

    def test_edited_and_other_files_stay_and_the_page_is_still_new(self) -> None:
        self.report(small_run(0, "latency", "read"))
        names = ["made-latency.svg", "data/made-latency.tsv", "made-read.svg"]
        kept = {name: self.edit(name) for name in [*names, "mine.svg", "data/mine.tsv"]}
        for experiments in (["latency"], ["latency", "read"]):
            self.assertIn("Kept your out/made-latency.svg", self.report(small_run(1, *experiments)))
            self.assertLessEqual(kept.items(), self.contents().items())
            self.assertEqual("data/made-read.tsv" in self.contents(), "read" in experiments)
            self.assertNotIn(b"card0", self.contents()["index.html"])

    def test_a_link_in_place_of_a_chart_is_not_written_through(self) -> None:
        self.report(small_run())
        chart, target = self.folder / "out/made-latency.svg", self.folder / "paper.svg"
        earlier = chart.rename(target).read_bytes()
        chart.symlink_to(target)
        self.report(small_run(1))
        self.assertEqual((chart.is_symlink(), target.read_bytes()), (True, earlier))

    def test_an_edited_page_stops_the_report(self) -> None:
        self.report(small_run())
        self.edit("index.html")
        before = self.contents()
        self.assertIn("out/index.html has been edited", self.report(small_run(1), status=2))
        self.assertEqual(self.contents(), before)
        (self.folder / "out/index.html").rename(self.folder / "out/mine.html")
        self.report(small_run(1))

    def test_a_file_that_it_did_not_write_stops_the_report(self) -> None:
        (self.folder / "out").mkdir()
        charts = ["made-latency.svg", "made-latency.png", "data/made-latency.tsv"]
        for name in ["index.html", "plots/chart.gp", *charts]:
            with self.subTest(name):
                path = self.folder / self.save(f"out/{name}", "mine")
                message = self.report(small_run(), "--png", status=2)
                self.assertIn(f"out/{name} is not on record", message)
                self.assertEqual(self.contents(), {name: b"mine"})
                path.unlink()

    def test_permissions_are_kept(self) -> None:
        self.report(small_run())
        (self.folder / "out/index.html").chmod(0o600)
        self.report(small_run(1))
        self.assertEqual((self.folder / "out/index.html").stat().st_mode & 0o777, 0o600)

    def test_the_record_removes_nothing_outside_the_folder(self) -> None:
        self.report(small_run())
        record = self.contents()[".bench-report/files"].decode().splitlines()
        (checksum,) = (line.split()[0] for line in record if line.endswith(" index.html"))
        outside = self.folder / self.save("copy.html", self.contents()["index.html"])
        self.edit(".bench-report/files", f"{checksum} ../copy.html\n{checksum} {outside}\n")
        self.report(small_run(1))
        self.assertTrue(outside.exists())

    def test_a_killed_report_leaves_no_file_that_looks_edited(self) -> None:
        self.report(small_run(0, "latency", "read"))
        script = "[ -e ran ] && [ -e twice ] && kill -9 $PPID; [ -e ran ] && : >twice; : >ran\n"
        killer = self.save("bin/gnuplot", f'#!/bin/sh\n{script}exec {GNUPLOT} "$@"')
        (self.folder / killer).chmod(0o755)
        name = self.save("a.csv", small_run(1, "latency", "read"))
        path = {"PATH": str(self.folder / "bin")}
        self.bench("report", name, "--out", "out", status=-9, env=os.environ | path)
        self.assertIn(b"card1", self.contents()["made-latency.svg"])
        self.assertEqual(self.report(small_run(2, "latency", "read")), "Wrote out/index.html\n")

    def test_two_reports_at_once_take_turns(self) -> None:
        names = self.save_all([small_run(card, "latency", "read") for card in range(2)])
        commands = [[BENCH, "report", name, "--out", "out"] for name in names]
        processes = [subprocess.Popen(c, cwd=self.folder, stderr=subprocess.PIPE) for c in commands]
        for process in processes:
            self.assertEqual(process.communicate()[1], b"Wrote out/index.html\n")
        everything = b"".join(self.contents().values())
        self.assertNotEqual(b"card0" in everything, b"card1" in everything)


HOST, UUID, PCI = "quokka17", "GPU-5ec2e7aa-1111-2222-3333-444455556666", "0000:3B:00.0"
MACHINE = {"host": f"{HOST}.wombat.example", "uuid": UUID, "pci_address": PCI}
SECRETS = ["quokka", "wombat", "5ec2e7aa", "444455556666", "3b:00", "alice", "my data"]


class Sharing(FolderCase):
    def shared(self) -> str:
        """All that the folder holds, names included, as a browser would show it."""
        texts = (f"{name} {data.decode()}" for name, data in self.contents().items())
        return html.unescape(unquote(" ".join(texts)))

    def assert_anonymous(self) -> None:
        shared = self.shared().lower()
        self.assertEqual([secret for secret in SECRETS if secret in shared], [])

    def test_no_text_gives_away_the_machine_or_the_user(self) -> None:
        for secret, shown in [
            (f"{HOST}.wombat.example", "[host 1]"),
            (f"{HOST.upper()}gpu0", "[host 1]gpu0"),
            (UUID, "[UUID]"),
            (UUID[:12], "[UUID]"),
            (UUID[4:12], "[UUID]"),
            (f"MIG-{UUID[4:]}", "[UUID]"),
            (PCI, "[PCI address]"),
            (f"0000{PCI.lower()}", "[PCI address]"),
            ("/home/alice/my data/keys.txt", "[path]"),
            ("'/home/alice/my data'", "'[path]'"),
            ("file=~alice/keys", "file=[path]"),
            ("/home/é/alice", "[path]"),
            ("alice/keys.txt", "[path]"),
            ("C:\\Users\\alice\\keys.txt", "[path]"),
        ]:
            with self.subTest(secret):
                columns = ["label", "note", "expected", "about", "question", "advice", "input"]
                rows = small_run(**MACHINE, **{name: f"{name} {secret} end" for name in columns})
                rows[0] |= {"status": "failed", "value": ""}
                self.report(rows, "--title", f"title {secret} end")
                self.assert_anonymous()
                for name in [*columns, "title"]:
                    self.assertIn(f"{name} {shown} end", self.shared())

    def test_other_text_stays(self) -> None:
        note = "3 GB/s of GPU memory in global/copy on H100 / node12, <membench/search.cuh> 1/2.5"
        for host in ("gpu", "h100", "node1"):
            rows = small_run(host=host, gpu="NVIDIA H100", label="H100", note=note)
            rows[0] |= {"status": "failed", "value": ""}
            self.report(rows)
            self.assert_says(self.shared(), note, "Memory map of H100")

    def test_cards_of_one_model_are_told_apart_without_their_files(self) -> None:
        for cards in (3, 9):
            runs = [small_run(card, label="H100", host="") for card in range(cards)]
            runs[1][0] |= {"status": "failed", "value": ""}
            names = [self.save(f"alice/quokka{card}.csv", run) for card, run in enumerate(runs)]
            names[2] = self.save("h100-2026-01-01-000000-run2.csv", runs[2])
            self.bench("report", *names, "--out", "out")
            self.assert_anonymous()
            labels = ["H100 (run 1)", "H100 (run2)"] if cards == 3 else []
            self.assert_says(self.shared(), "H100 (run 2): 1 case failed", *labels)

    def test_runs_that_are_labelled_by_host_stay_apart(self) -> None:
        hosts = ["quokka-1", "quokka-1-2", "quokka-1"]
        runs = [small_run(card, host=host, label=host) for card, host in enumerate(hosts)]
        self.bench("report", *self.save_all(runs), "--out", "out")
        self.assert_anonymous()
        labels = ["[host 1] (run 1)", "[host 2]", "[host 1] (run 3)"]
        self.assert_says(self.shared(), *(f"Memory map of {label}<" for label in labels))

    def test_a_large_fleet_is_anonymized_in_good_time(self) -> None:
        rows = []
        template = small_run()
        for card in range(4096):
            host = f"quokka{card}"
            machine = {"run": f"r{card}", "label": host, "host": host, "uuid": f"GPU-{card:08x}-0"}
            rows += [row | machine | {"expected": f"{card} of {row['x']}"} for row in template]
        rows[-1] |= {"status": "failed", "value": ""}
        name = self.save("a.csv", rows)
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        self.bench("report", name, "--out", "out")
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before, 10)
        self.assert_says(self.shared(), "[host 4096]: 1 case failed")
        self.assert_anonymous()

    def test_what_is_printed_keeps_them(self) -> None:
        name = self.save("a.csv", small_run(**MACHINE))
        (run,) = json.loads(self.bench("report", name, "--json", "--out", "out").stdout)["runs"]
        self.assertEqual((run["host"], run["uuid"]), (MACHINE["host"], UUID))
        self.assert_anonymous()

    def test_they_are_shown_on_request_and_gone_with_the_next_report(self) -> None:
        self.report(small_run(0, "latency", "read", label=HOST, **MACHINE), "--identify")
        self.assert_says(self.shared(), f"Memory map of {HOST}", MACHINE["host"], UUID)
        self.report(small_run(label=HOST, **MACHINE))
        self.assert_anonymous()


GNUPLOT = shutil.which("gnuplot")
main("" if GNUPLOT else "gnuplot")
