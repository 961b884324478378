"""`harness record` saves `go run` and `cargo run` as a build and a command."""

import subprocess

import pytest
import yaml
from support import needs

from harness.workflows.recording.compiling import parted

GO = 'package main\nimport ("fmt"; "os")\nfunc main() { var s string; fmt.Scan(&s); fmt.Println("hi", s, os.Args[1:]) }'
GO_BUILD = "go build -C .. -buildvcs=false"
RUST = 'fn main() { for line in std::io::stdin().lines().take(1) { println!("hi {}", line.unwrap()) } }'


@pytest.fixture
def crate(suite, monkeypatch):
    if subprocess.run(["cargo", "--version"], capture_output=True).returncode:
        pytest.skip("cargo has no toolchain")
    suite.write("Cargo.toml", '[package]\nname = "greet"\nversion = "0.1.0"\nedition = "2021"\n')
    suite.write("src/main.rs", RUST)
    monkeypatch.chdir(suite.root)
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)
    return suite


def parts(suite, command):
    found = parted(command.split(), str(suite.root / "cases"), str(suite.root))
    return found and (" ".join(found.build), " ".join(found.command))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("go run ./cmd/app -v", (f"{GO_BUILD} -o $HARNESS_BUILD/app ./cmd/app", "$HARNESS_BUILD/app -v")),
        ("go run a.go b.go x c.go", (f"{GO_BUILD} -o $HARNESS_BUILD/a a.go b.go", "$HARNESS_BUILD/a x c.go")),
        ("go run -tags x .", None),
        ("go run example.org/tool@v1", None),
        ("go run", None),
        ("go test .", None),
    ],
)
def test_the_parts_of_go_run(suite, monkeypatch, command, expected):
    monkeypatch.chdir(suite.root)
    assert parts(suite, command) == expected


@needs("cargo")
def test_the_parts_of_cargo_run(crate):
    build = "cargo build {} --manifest-path ../Cargo.toml --target-dir ../target"
    assert parts(crate, "cargo run easy -v") == (build.format("--bin greet"), "target/debug/greet easy -v")
    assert parts(crate, "cargo run -r -- -v") == (build.format("-r --bin greet"), "target/release/greet -v")
    assert parts(crate, "cargo run --features x") is None
    crate.write("src/bin/other.rs", RUST)
    assert parts(crate, "cargo run") is None
    assert parts(crate, "cargo run --bin other") == (build.format("--bin other"), "target/debug/other")


@needs("cargo")
def test_a_case_from_cargo_run_follows_the_source(crate):
    assert crate.harness("record", "cases/t.yaml", "--", "cargo", "run", stdin=b"ann\n").says("chose build").status == 0
    assert crate.text("cases/t.screen") == "ann\nhi ann\n"
    crate.write("src/main.rs", RUST.replace("hi", "bye"))
    crate.run().fails("mismatch").says("bye ann")
    crate.write("src/main.rs", RUST.replace("hi", "hey"))
    crate.run(env={"CARGO_TARGET_DIR": str(crate.root / "elsewhere")}).fails("mismatch").says("hey ann")


@needs("go")
def test_a_case_from_go_run_can_be_recorded_again(suite):
    if subprocess.run(["go", "env", "-C", "."], capture_output=True).returncode:
        pytest.skip("needs Go 1.20")
    suite.write("main.go", GO)
    for name in (b"ann", b"bo"):
        outcome = suite.harness("record", "cases/t.yaml", "--force", "--", "go", "run", "main.go", "-v", stdin=name)
        assert outcome.says("chose build").status == 0
    assert suite.text("cases/t.screen") == "bo\nhi bo [-v]\n"


def test_a_build_that_the_file_has_is_kept(suite):
    suite.write("bin/go", "#!/bin/sh\necho $@\n").chmod(0o755)
    suite.write("cases/t.yaml", "build: 'true'\ncases: []\n")
    path = {"PATH": f"{suite.root / 'bin'}:/usr/bin:/bin"}
    assert suite.harness("record", "cases/t.yaml", "--name", "a", "--", "go", "run", ".", env=path).status == 0
    assert "build" not in yaml.safe_load(suite.read("cases/t.yaml"))["cases"][0]


def test_a_build_from_an_absolute_path_compiles_each_clones_source(suite):
    suite.write("bin/go", '#!/bin/sh\ncp "$7" "$6"\n').chmod(0o755)
    (source := suite.write("main.go", "#!/bin/sh\necho hi\n")).chmod(0o755)
    path = {"PATH": f"{suite.root / 'bin'}:/usr/bin:/bin"}
    assert suite.harness("record", "cases/t.yaml", "--", "go", "run", source, env=path).status == 0
    assert yaml.safe_load(suite.read("cases/t.yaml"))["build"][-1] == "$HARNESS_ROOT/main.go"
