"""Evaluates a project's code, one job at a time, each in a freshly forked and jailed process.

Standard input carries a line of settings and then a line per job, and each is answered with one
line. The long-lived process never reads a job and never runs a project's code.
"""

import ast
import contextlib
import datetime as dt
import decimal
import gc
import importlib
import io
import json
import math
import numbers
import os
import random
import re
import select
import signal
import struct
import sys
import textwrap
import time
import zoneinfo
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn, Self

Message = dict[str, Any]
Finish = Callable[[Message], NoReturn]

SNIPPET = "<code>"
LONGEST_ERROR = 500
ZONE_FOLDERS = zoneinfo.TZPATH
# Imported once, so that no evaluation pays for them.
COMMON_MODULES = "_strptime calendar collections functools itertools statistics string"
# All that code can still import when no file may be opened.
FURTHER_MODULES = """
    array base64 bisect cmath copy csv dataclasses difflib email.utils enum fnmatch fractions
    hashlib heapq hmac html ipaddress operator pprint secrets socket unicodedata urllib.parse uuid zlib
    encodings.ascii encodings.cp1252 encodings.idna encodings.latin_1 encodings.unicode_escape
    encodings.utf_16 encodings.utf_8_sig
"""


class Refusal(Exception):
    """A problem that is already worded for the code's author."""


# The engine's clock

RealDate = dt.date
RealDatetime = dt.datetime


class StandIn(type):
    """Lets `isinstance` accept the built-in values that date arithmetic returns."""

    def __instancecheck__(cls, value: object) -> bool:
        real = {Date: RealDate, Datetime: RealDatetime}.get(cls)
        return isinstance(value, real) if real else super().__instancecheck__(value)


class Date(dt.date, metaclass=StandIn):
    @classmethod
    def today(cls) -> Self:
        return cls.fromtimestamp(time.time())


class Datetime(dt.datetime, metaclass=StandIn):
    @classmethod
    def now(cls, tz: dt.tzinfo | None = None) -> Self:
        return cls.fromtimestamp(time.time(), tz)

    @classmethod
    def today(cls) -> Self:
        return cls.now()

    @classmethod
    def utcnow(cls) -> Any:
        return cls.utcfromtimestamp(time.time())

    @classmethod
    def utcfromtimestamp(cls, seconds: float, /) -> Any:
        moment = RealDatetime.fromtimestamp(seconds, dt.UTC)
        return NaiveUtc.combine(moment.date(), moment.time())


class NaiveUtc(Datetime):
    """The one kind of time without a zone that is not in the project's."""


def with_zone(moment: RealDatetime) -> RealDatetime:
    if moment.tzinfo is not None:
        return moment
    return moment.replace(tzinfo=dt.UTC) if isinstance(moment, NaiveUtc) else moment.astimezone()


def across_zones(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Extends a comparison or subtraction to a pair in which only one time has a zone."""

    def extended(left: RealDatetime, right: object) -> Any:
        if isinstance(right, RealDatetime) and (left.tzinfo is None) != (right.tzinfo is None):
            return operation(with_zone(left), with_zone(right))
        return operation(left, right)

    return extended


def install_date_classes() -> None:
    for name in ("eq", "ne", "lt", "le", "gt", "ge", "sub", "rsub"):
        setattr(Datetime, f"__{name}__", across_zones(getattr(RealDatetime, f"__{name}__")))
    Date.__name__, Datetime.__name__, NaiveUtc.__name__ = "date", "datetime", "datetime"
    vars(dt).update(date=Date, datetime=Datetime)


def zone_file(name: str) -> str:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for folder in ZONE_FOLDERS)))


def set_clock(microseconds: int, zone_name: str) -> RealDatetime:
    """Stops the clock at the engine's time, and returns it."""
    try:
        zone = dt.UTC if zone_name == "UTC" else zoneinfo.ZoneInfo(zone_name)
    except (KeyError, ValueError):
        raise Refusal(f"Python does not know the time zone {zone_name}. Install tzdata.") from None
    if sys.platform != "win32":
        # By its path: the C library may look in other folders than Python, and then assumes UTC.
        os.environ["TZ"] = "UTC0" if zone is dt.UTC else f":{zone_file(zone_name)}"
        time.tzset()
    seconds = microseconds / 1e6
    localtime, gmtime, ctime, strftime = time.localtime, time.gmtime, time.ctime, time.strftime
    vars(time).update(
        time=lambda: seconds,
        time_ns=lambda: microseconds * 1000,
        localtime=lambda at=None: localtime(seconds if at is None else at),
        gmtime=lambda at=None: gmtime(seconds if at is None else at),
        ctime=lambda at=None: ctime(seconds if at is None else at),
        strftime=lambda pattern, at=None: strftime(pattern, at or localtime(seconds)),
    )
    return Datetime.now(zone)


# Evaluation


def plain(value: Any) -> Any:
    """The nearest value that JSON can hold."""
    match value:
        case float() | decimal.Decimal() if not math.isfinite(value):
            raise ValueError(f"{value} is not a finite number")
        case None | str() | int() | float():
            return value
        case decimal.Decimal() | numbers.Rational():
            return round(value) if value == round(value) else float(value)
        case RealDate() | dt.time():
            return value.isoformat()
        case dt.timedelta():
            return value.total_seconds()
        case re.Match():
            return plain(value[0])
        case bytes() | bytearray():
            return value.decode(errors="replace")
        case Mapping():
            return {json_key(key): plain(item) for key, item in value.items()}
        case set() | frozenset():
            return sorted(map(plain, value), key=set_order)
        case Iterable():
            return [plain(item) for item in value]
    return str(value)


def json_key(key: object) -> str:
    key = plain(key)
    return key if isinstance(key, str) else json.dumps(key)


def set_order(item: object) -> tuple[bool, Any]:
    return (False, item) if isinstance(item, int | float) else (True, str(item))


class Tools:
    """`tools.NAME(...)`: replays a call that the engine has made, or stops to ask for it."""

    def __init__(self, calls: list[Message], finish: Finish) -> None:
        self._calls = calls
        self._finish = finish

    def __getattr__(self, tool: str) -> Callable[..., object]:
        def call(*unnamed: object, **named: object) -> object:
            if unnamed:
                raise TypeError(f"name each argument, as in tools.{tool}(name=value)")
            args = plain(named)
            for earlier in self._calls:
                if earlier["tool"] == tool and earlier["args"] == args:
                    return plain(earlier["result"])  # A copy, which the code may change.
            self._finish({"needs_tool": {"tool": tool, "args": args}})

        return call


def parse(source: str) -> ast.Module:
    source = source.removeprefix("\ufeff").replace("\r\n", "\n")
    source = textwrap.dedent(source).lstrip("\n")
    try:
        return ast.parse(source, SNIPPET)
    except IndentationError as error:
        # Code that starts right after its opening tag has no indent on its first line.
        first, _, rest = source.partition("\n")
        try:
            return ast.parse(f"{first.lstrip()}\n{textwrap.dedent(rest)}", SNIPPET)
        except SyntaxError:
            raise error from None


def split(source: str) -> tuple[ast.Module, ast.Expr]:
    """The statements, and the last one, which gives the answer."""
    tree = parse(source)
    if not tree.body:
        raise Refusal("The code is empty. End it with an expression that gives the answer.")
    last = tree.body.pop()
    if not isinstance(last, ast.Expr):
        raise Refusal(
            f"line {last.lineno}: The last statement must be an expression that gives the answer, "
            "such as `total > 100`. Put the answer in a variable, and its name alone on the last line."
        )
    return tree, last


def run(source: str, names: Message) -> object:
    tree, last = split(source)
    exec(compile(tree, SNIPPET, "exec"), names)  # noqa: S102
    value = eval(compile(ast.Expression(last.value), SNIPPET, "eval"), names)
    # Python counts both of these as true whatever they hold, which would let a condition pass by mistake.
    if callable(value):
        raise Refusal(f"line {last.lineno}: The answer is a function. Add () to call it.")
    return list(value) if isinstance(value, Iterator) else value


def explain(error: BaseException) -> str:
    if isinstance(error, Refusal):
        return str(error)
    line, detail = None, str(error)
    if isinstance(error, SyntaxError) and error.filename == SNIPPET:
        line, detail = error.lineno, error.msg
    frame = error.__traceback__
    while frame:
        if frame.tb_frame.f_code.co_filename == SNIPPET:
            line = frame.tb_lineno
        frame = frame.tb_next
    place = f"line {line}" if line else ""
    text = ": ".join(filter(None, [place, type(error).__name__, detail[:LONGEST_ERROR]]))
    if isinstance(error, PermissionError):
        text += ". Code cannot use files, the network or other programs. Call a read tool instead."
    return text.encode(errors="replace").decode()


def evaluate(job: Message, finish: Finish, lock: Callable[[], None]) -> NoReturn:
    try:
        now = set_clock(job["now"], job["zone"])
        random.seed(job["now"])
        lock()
        names = {"__name__": "__main__", **job["names"], "now": now, "tools": Tools(job["calls"], finish)}
        value = bool(compile(split(job["source"])[0], SNIPPET, "exec")) if job["dry"] else run(job["source"], names)
        finish({"answer": {"truthy": bool(value), "json": json.dumps(plain(value))}})
    except BaseException as error:  # noqa: BLE001
        finish({"error": explain(error)})


def take_job(channel: int, lock: Callable[[], None]) -> NoReturn:
    """Waits for a job, evaluates it, and ends this process."""

    def finish(message: Message) -> NoReturn:
        send(channel, message)
        os._exit(0)

    try:
        if line := sys.stdin.buffer.readline():
            os.close(0)
            os.write(channel, b" ")  # Starts the deadline.
            evaluate(json.loads(line), finish, lock)
    finally:
        os._exit(1)


def send(channel: int, message: Message | bytes) -> None:
    line = message if isinstance(message, bytes) else json.dumps(message).encode()
    unsent = memoryview(line.replace(b"\n", b" ") + b"\n")
    while unsent:
        unsent = unsent[os.write(channel, unsent) :]


# The jail


class Jail:
    """Landlock for this process and its forks, and the seccomp filter that each fork adds."""

    CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
    EVERY_ACCESS, READ_ACCESS, PATH_BENEATH = 0x1FFF, 0b1100, 1
    SET_DEATH_SIGNAL, SET_SECCOMP, SET_NO_NEW_PRIVS, FILTER_MODE = 1, 22, 38, 2

    def __init__(self, settings: Message) -> None:
        import ctypes
        import resource

        self.ctypes, self.resource, self.settings = ctypes, resource, settings
        self.libc = ctypes.CDLL(None, use_errno=True)
        self.call("prctl", self.SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        has_landlock = settings["landlock"] and self.confine_to_library()
        if not has_landlock:
            self.read_ahead()
        program = settings["filters"]["reading" if has_landlock else "sealed"]
        self.program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
        self.filter = struct.pack("HP", len(program), ctypes.addressof(self.program))

    def call(self, function: str, *args: int | bytes) -> int:
        words = [self.ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in args]
        result: int = getattr(self.libc, function)(*words)
        if result < 0:
            raise OSError(os.strerror(self.ctypes.get_errno()))
        return result

    def confine_to_library(self) -> bool:
        try:
            rules = self.call("syscall", self.CREATE_RULESET, struct.pack("Q", self.EVERY_ACCESS), 8, 0)
        except OSError:
            return False
        with open("/proc/self/maps") as maps:
            system = {os.path.dirname(line.split()[-1]) for line in maps if "/libc.so" in line}
        for folder in filter(os.path.isdir, [*sys.path, *ZONE_FOLDERS, *system]):
            handle = os.open(folder, os.O_PATH)
            rule = struct.pack("=Qi", self.READ_ACCESS, handle)
            self.call("syscall", self.ADD_RULE, rules, self.PATH_BENEATH, rule, 0)
            os.close(handle)
        self.call("syscall", self.RESTRICT_SELF, rules, 0)
        os.close(rules)
        return True

    @staticmethod
    def read_ahead() -> None:
        """Loads what code would otherwise read from files."""
        preload(FURTHER_MODULES)
        zones = {}
        for name in zoneinfo.available_timezones():
            with open(zone_file(name), "rb") as file:
                zones[name] = file.read()

        def load(name: str) -> io.BytesIO:
            if name not in zones:
                raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {name}")
            return io.BytesIO(zones[name])

        zoneinfo.reset_tzpath([])
        vars(sys.modules["zoneinfo._common"]).update(load_tzdata=load)
        vars(zoneinfo).update(available_timezones=lambda: set(zones))

    def lock(self) -> None:
        limits = {"AS": self.settings["memory"], "CPU": int(self.settings["seconds"]) + 2, "CORE": 0, "FSIZE": 0}
        try:
            for name, limit in limits.items():
                self.resource.setrlimit(getattr(self.resource, f"RLIMIT_{name}"), (limit, limit))
            self.call("prctl", self.SET_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
            self.call("prctl", self.SET_SECCOMP, self.FILTER_MODE, self.filter, 0, 0)
        except (OSError, ValueError) as error:
            raise Refusal(f"The code did not run, as it could not be jailed ({error}). Allow seccomp.") from None


def preload(modules: str) -> None:
    for module in modules.split():
        with contextlib.suppress(ImportError):
            importlib.import_module(module)


# The fork server


def collect(pipe: int, settings: Message) -> Message | bytes:
    deadline = time.monotonic() + settings["seconds"]
    answer = bytearray()
    while not answer.endswith(b"\n"):
        remaining = deadline - time.monotonic()
        if not select.select([pipe], [], [], max(remaining, 0))[0]:
            return {"stopped": "too_slow"}
        chunk = os.read(pipe, 1 << 16)
        if not chunk:
            return {"stopped": "crashed"}
        answer += chunk
        if len(answer) > settings["answer_bytes"]:
            return {"stopped": "too_large"}
    return bytes(answer)


def serve(channel: int, settings: Message, lock: Callable[[], None]) -> None:
    """Keeps one fork waiting for the next job, until standard input closes."""
    while True:
        pipe, answer_end = os.pipe()
        if (fork := os.fork()) == 0:
            os.close(channel)
            os.close(pipe)
            take_job(answer_end, lock)
        os.close(answer_end)
        try:
            if not os.read(pipe, 1):
                return
            send(channel, collect(pipe, settings))
        finally:
            os.kill(fork, signal.SIGKILL)
            os.waitpid(fork, 0)
            os.close(pipe)


def main() -> None:
    settings = json.loads(sys.stdin.buffer.readline())
    os.closerange(3, 1 << 16)  # Whatever the engine itself inherited.
    channel = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.environ.clear()
    install_date_classes()
    preload(COMMON_MODULES)
    try:
        lock = Jail(settings).lock if settings["filters"] else lambda: None
    except (ImportError, OSError) as error:
        send(channel, {"error": f"Python could not be jailed ({error}). Set STEPWELL_PYTHON to a full CPython."})
        return
    gc.freeze()  # Keeps a fork from copying every page when it collects garbage.
    send(channel, b'"ready"')
    if hasattr(os, "fork"):
        serve(channel, settings, lock)
    else:
        take_job(channel, lock)


if __name__ == "__main__":
    main()
