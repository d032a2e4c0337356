"""What the commands that take many files share: their options, the run and its summary."""

import argparse
import logging
import os
import re
import sys
import time
from codecs import BOM_UTF8
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from voxform._errors import say
from voxform._extras import needs_extra
from voxform._workers import MAX_WORKERS
from voxform.corpus.destination import Destination, destination
from voxform.corpus.job import Job
from voxform.corpus.progress import Progress, shorten
from voxform.corpus.runner import NothingToWriteError, Observer, Runner
from voxform.io.writers import FORMATS

_CONNECT_SECONDS = 15
_MAX_LIST_BYTES = 1 << 30
_NAMES_SHOWN = 3


def add_input_arguments(parser: argparse.ArgumentParser, what: str) -> None:
    """Declare the inputs, and where their analysis runs."""
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help=f"{what}, or folders of them")
    group = parser.add_argument_group("many files")
    group.add_argument("--list", metavar="FILE", help="more inputs, one to a line (- for stdin)")
    group.add_argument(
        "-j", "--workers", type=int, metavar="N", help="(default: one for each core)"
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    group.add_argument("-q", "--quiet", action="store_true", help="no progress bar or summary")


def add_output_arguments(
    parser: argparse.ArgumentParser, job: type[Job], without: str = "CSV on stdout"
) -> "argparse._ArgumentGroup":
    """Declare the output, in a group of its own."""
    group = parser.add_argument_group("output")
    group.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        help="a folder that is to mirror the inputs, or a file such as all.csv for one table "
        f"(default: {without})",
    )
    group.add_argument(
        "--format",
        type=str.lower,
        choices=job.formats,
        help=f"by default the file's suffix, or {job.formats[0]} in a folder",
    )
    group.add_argument(
        "--force", action="store_true", help="redo finished files, and replace others' files"
    )
    return group


def given(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The options among `names` that have a value. The library's defaults fill in the rest."""
    return {name: value for name in names if (value := getattr(options, name)) is not None}


def pattern(text: str) -> re.Pattern[str]:
    """Read an option that is a regular expression."""
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"not a regular expression ({error})") from None


class Batch:
    """The inputs of a command, and one run over them."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self._started = time.perf_counter()
        self.named = [*options.inputs, *(_listed(options.list) if options.list else [])]
        if not self.named:
            raise ValueError("no input: name files or folders, or see --help")
        self.one_file = len(self.named) == 1 and not (options.list or Path(self.named[0]).is_dir())
        self.progress = Progress(show_bar=not options.quiet)

    @property
    def seconds(self) -> float:
        """The time taken so far."""
        return time.perf_counter() - self._started

    def destination(self, job: Job) -> Destination | None:
        """Where the output goes. None is stdout."""
        output, format = self._options.output, self._options.format
        if output in (None, "-"):
            if format not in (None, "csv"):
                raise ValueError(f"--format {format} needs an output: give -o OUT")
            return None
        if self._options.list and Path(output).resolve() == Path(self._options.list).resolve():
            raise ValueError(f"{output} is the list of inputs; choose another output")
        return destination(output, format, job.formats)

    @contextmanager
    def runner(self, job: Job) -> Iterator[Runner]:
        """Yield the runner. If no file gives a result, the block ends quietly."""
        address = self._options.scheduler
        place = _cluster(address) if address else nullcontext((None, self._options.workers))
        with place as (executor, workers), suppress(NothingToWriteError):
            force = getattr(self._options, "force", False)
            yield Runner(
                job,
                self.named,
                self.progress,
                executor=executor,
                workers=workers,
                force=force,
                one_file=self.one_file,
                may_start_processes=True,
            )

    def write(self, job: Job, observe: Observer = lambda block: None) -> None:
        """Write the job's results where the options say."""
        place = self.destination(job)
        try:
            with self.runner(job) as runner:
                if place is None:
                    sys.stdout.flush()
                    runner.send(sys.stdout.buffer, FORMATS["csv"], observe)
                else:
                    runner.write(place, observe)
        except KeyboardInterrupt:
            if place is not None and self.progress.n_done and not self.one_file:
                say(f"{self.progress.n_done} files are done; the same command does the rest")
            raise

    def close(self) -> int:
        """Sum up the run, and return the exit status."""
        progress = self.progress
        if mixed := int(progress.tally["mixed"]):
            whose = "the channels" if self.one_file else f"the channels of {count(mixed, 'file')}"
            say(f"mixed {whose} to their mean; --channel chooses one instead")
        if passed := sorted(map(shorten, progress.passed_over)):
            names = ", ".join(passed[:_NAMES_SHOWN]) + (", ..." if passed[_NAMES_SHOWN:] else "")
            say(f"passed over {count(len(passed), 'table')} with no x and y columns: {names}")
        if self.one_file and progress.n_skipped and not self._options.quiet:
            say("skipped as finished; --force does it again")
        if not (self._options.quiet or self.one_file):
            summary = f"{count(progress.n_done, 'file')} done in {self.seconds:.1f} s"
            if progress.n_skipped:
                summary += f", {progress.n_skipped} skipped as finished"
            summary += f", {len(progress.failures)} failed"
            say(summary + (f": see {progress.failures_table}" if progress.failures_table else ""))
        return 1 if progress.failures or not progress.n_done + progress.n_skipped else 0


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Yield a Dask cluster's executor, and how many threads it has now."""
    with needs_extra("dask"):
        from distributed import Client

    with ExitStack() as stack:
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(logging.ERROR)  # Dask logs tracebacks of what it raises or recovers from.
        untyped: Any = Client
        try:
            client = untyped(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except OSError:
            raise OSError(f"no Dask scheduler answers at {address}: run `dask scheduler`") from None
        threads = sum(stack.enter_context(client).nthreads().values())
        if not threads:
            say(f"waiting for a worker: start one with `dask worker {address}`")
        yield client.get_executor(pure=False), min(max(1, threads), MAX_WORKERS)


def run_job(job: Job, options: argparse.Namespace) -> int:
    """Write a job's results and sum up. Return the exit status."""
    batch = Batch(options)
    batch.write(job)
    return batch.close()


def count(number: int, noun: str) -> str:
    """Such as "1 file" or "2 files"."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _listed(name: str) -> list[str]:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        content = file.read(_MAX_LIST_BYTES + 1)
    if len(content) > _MAX_LIST_BYTES or b"\0" in content:
        raise ValueError(f"{name}: a list must be UTF-8 text of at most 1 GiB, a path to a line")
    return [
        os.fsdecode(line) for line in content.removeprefix(BOM_UTF8).splitlines() if line.strip()
    ]
