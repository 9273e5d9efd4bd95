"""A warm-up under way: its window, its bar, and what may happen to it and to its daemon."""

import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

from harness import BUILD, PATIENCE, process_state, resume, wait_until
from scale import peak_mib
from warming import Game, WarmTest

COUNT, WINDOW = 300, 128
BAR = re.compile(r"\[(#*)\.*\] +(\d+)%  (\d+)/(\d+)  \d+/s  (-:--|[\d:]+) left")


class Running(WarmTest):
    def setUp(self) -> None:
        super().setUp()
        game = Game()
        for number in range(COUNT):
            game.dispatch(number)
        self.archive = self.write("game.foz", game.pack())

    def launch(self, *words: str | Path, stderr: int = subprocess.PIPE) -> "subprocess.Popen[str]":
        process = subprocess.Popen(self.warm_command("--json", *words), stdout=subprocess.PIPE, stderr=stderr,
                                   text=True, env={**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def stall(self, *words: str | Path, stderr: int = subprocess.PIPE) -> tuple["subprocess.Popen[str]", list[int]]:
        """Gives a warm-up whose window is full, and the workers that it waits for."""
        self.assert_counts(self.warm("--no-cache", self.archive), compiled=COUNT)
        workers = self.client.pause_workers()
        self.addCleanup(lambda: resume([pid for pid in workers if process_state(pid) == "T"]))
        process = self.launch(*words, self.archive, stderr=stderr)
        wait_until(lambda: self.client.call("stats")["jobs"] >= WINDOW)
        return process, workers

    def assert_finishes(self, process: "subprocess.Popen[str]", total: int = COUNT) -> None:
        output, errors = process.communicate(timeout=PATIENCE)
        counts = json.loads(output)
        self.assertEqual((process.returncode, counts["total"], counts["compiled"] + counts["cached"]),
                         (0, total, total), errors)

    def test_a_paused_run_has_bounded_work_in_flight_and_goes_on(self) -> None:
        process, workers = self.stall()
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: process_state(process.pid) == "T")
        resume(workers)
        wait_until(lambda: self.client.call("stats")["jobs"] == 0)
        self.assertEqual(self.client.call("stats")["compiles"], COUNT + WINDOW)
        process.send_signal(signal.SIGCONT)
        self.assert_finishes(process)

    def test_an_interrupted_run_says_so_and_a_second_does_the_rest(self) -> None:
        process, workers = self.stall()
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, json.loads(output)),
                         (1, {"total": COUNT, "compiled": 0, "cached": 0, "skipped": 0, "failed": 0}))
        self.assertIn("interrupted", errors)
        resume(workers)
        self.assert_finishes(self.launch(self.archive))
        self.assertEqual(self.client.call("stats")["compiles"], 2 * COUNT)

    def test_it_outlasts_a_restart_of_the_daemon(self) -> None:
        process, _ = self.stall()
        self.stop(signal.SIGKILL)
        self.start()
        self.assert_finishes(process)

    def test_it_fails_if_the_daemon_comes_back_with_another_compiler(self) -> None:
        process, _ = self.stall()
        self.stop(signal.SIGKILL)
        self.upgrade()
        output, errors = process.communicate(timeout=PATIENCE)
        self.assertIn(f"to {self.client.call('hello')['compiler']}; run the command again", errors)
        self.assertEqual((process.returncode, json.loads(output)["compiled"]), (1, 0))

    def test_it_waits_for_slow_compiles_and_gives_up_on_a_daemon_that_is_gone(self) -> None:
        process, _ = self.stall("--timeout", "0.5")
        with self.assertRaises(subprocess.TimeoutExpired):
            process.wait(1)
        self.stop(signal.SIGKILL)
        self.assertIn("no daemon answers", process.communicate(timeout=PATIENCE)[1])
        self.assertEqual(process.returncode, 1)

    def test_it_copes_with_a_daemon_that_is_busy_and_forgets_modules(self) -> None:
        game = Game()
        for number in range(20):
            game.dispatch(number)
            game.draw(number)
        self.start("--max-queue-size", "32K", "--module-cache-size", "0")
        self.assert_counts(self.warm(self.write("mixed.foz", game.pack())), compiled=40)

    def test_ten_times_the_pipelines_take_little_more_memory(self) -> None:
        peaks = []
        for count in (2000, 20000):
            game = Game()
            for number in range(count):
                game.dispatch(1, module=game.kernel if number % 2 else game.next_hash())
            process = self.launch(self.write(f"{'long' * 40}.foz", game.pack()))
            # The names of the lost half are more than the pipe holds, so the process waits with its work done.
            assert process.stderr
            self.assertIn(f"{count // 2} failed", process.stderr.readline())
            peaks.append(peak_mib(process.pid))
            self.assertEqual(json.loads(process.communicate(timeout=PATIENCE)[0])["total"], count)
        self.assertLess(peaks[1], 1.5 * peaks[0])

    def test_it_warns_of_a_cache_that_is_too_small(self) -> None:
        self.start("--cache-size", "0", "--memory-cache-size", "64K")
        self.assertIn("raise its --cache-size", self.assert_counts(self.warm(self.archive), compiled=COUNT).errors)

    def test_it_warns_of_a_disk_cache_that_holds_its_results_but_not_their_inputs_too(self) -> None:
        self.assertEqual(self.assert_counts(self.warm(self.archive, self.archive), compiled=COUNT).errors, "")
        self.stop()
        needed = sum(file.stat().st_size for file in self.cache.iterdir())
        self.client = self.start("--cache-size", str(needed))
        run = self.warm(self.archive)
        self.assertIn(f"kept only {self.client.call('cache', {'action': 'stats'})['entries']} of {COUNT}", run.errors)

    def test_it_warns_of_a_disk_that_cannot_be_written(self) -> None:
        self.cache = self.write("not-a-folder", "")
        self.start()
        self.assertIn("in memory only", self.assert_counts(self.warm(self.archive), compiled=COUNT).errors)

    def test_a_terminal_gets_a_bar_before_any_result_and_it_never_goes_back(self) -> None:
        game = Game()
        game.count += 2 * COUNT
        game.four_libraries(2)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        process, workers = self.stall(self.write("libraries.foz", game.pack()), stderr=terminal)
        os.close(terminal)

        shown = ""
        while f" 0/{COUNT + 2} " not in shown:
            shown += os.read(screen, 4096).decode()
        resume(workers)
        while "100%" not in shown:
            shown += os.read(screen, 4096).decode()
        self.assert_finishes(process, COUNT + 2)
        frames = [(len(bar), int(percent), int(done)) for bar, percent, done, _, _ in BAR.findall(shown)]
        for column in zip(*frames):
            self.assertEqual(list(column), sorted(column))
        self.assertEqual((frames[0], frames[-1][1:]), ((0, 0, 0), (100, COUNT + 2)))

    def test_a_pipe_gets_only_the_counts_and_wrong_usage_gets_none(self) -> None:
        done = subprocess.run(self.warm_command(self.archive), capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertRegex(done.stdout, rf"^{COUNT} pipelines for gfx1030 in .* s: {COUNT} compiled, 0 cached, .*\n$")
        for run, status in ((self.warm(), 2), (self.warm("--wave", "16", self.archive), 2),
                            (self.warm("--target", "gfx9", self.archive), 1)):
            self.assertEqual((run.status, run.counts), (status, {}), run.errors)

    def test_without_a_server_it_starts_the_users_daemon(self) -> None:
        places = {"XDG_RUNTIME_DIR": str(self.folder), "XDG_CACHE_HOME": str(self.folder), "HOME": str(self.folder)}
        program, environment = str(BUILD / "shaderctl"), {**os.environ, **places}
        self.addCleanup(lambda: subprocess.run([program, "stop"], env=environment, check=True, capture_output=True))
        output = subprocess.check_output([program, "warm", "--json", self.archive], env=environment, timeout=PATIENCE)
        self.assertEqual(json.loads(output)["compiled"], COUNT)
