"""A package manager that starts the program leaves the project's real packages alone."""

import subprocess
import sys

import pytest
from support import environment, needs, python, sh

from harness.drive.launch.package_managers import variables

UV, PNPM = {"UV_NO_SYNC": "1"}, {"pnpm_config_verify_deps_before_run": "false"}


@pytest.mark.parametrize(
    ("command", "file", "linked", "expected"),
    [
        ("make run", "uv.lock", ".venv", UV),
        ("make run", "api/uv.lock", "api/.venv", UV),
        ("/bin/uv run app", "pyproject.toml", ".venv", UV),
        ("python3 app.py", "pyproject.toml", ".venv", {}),
        ("uv run app.py", "app.py", ".venv", {}),
        ("uv run app", "uv.lock", "node_modules", {}),
        ("./start", "pnpm-lock.yaml", "node_modules", PNPM),
        ("pnpm start", "package.json", "node_modules", PNPM),
        ("node app.js", "package.json", "node_modules", {}),
        ("pixi run app", "pixi.lock", ".pixi/envs/default", {"PIXI_NO_INSTALL": "true"}),
    ],
)
def test_a_manager_is_stopped_only_if_its_packages_are_linked(suite, command, file, linked, expected):
    suite.write(file, "")
    assert variables(command.split(), [str(suite.root / linked)]) == expected


@needs("uv", "git")
def test_uv_run_plays_the_copy_and_leaves_the_real_environment_working(suite):
    def call(*words):
        env = environment(UV_OFFLINE="1", UV_NO_CACHE="1", UV_PYTHON=sys.executable, VIRTUAL_ENV=".venv")
        return subprocess.run(words, cwd=suite.root, env=env, check=True, capture_output=True).stdout

    call("uv", "init", "--package", "--no-workspace", "--no-pin-python", "--name", "app")
    suite.write("src/app/__init__.py", "def main(): print(__file__.partition('/src/')[0].endswith('/_project'))")
    call("uv", "sync")
    suite.case("True\n", command="uv run app", cwd="..").run().passes()
    assert call(".venv/bin/app") == b"False\n"


@pytest.mark.parametrize("error", ["error: rustup could not choose a version", ".cargo-lock: Permission denied"])
def test_cargo_run_is_told_to_build_first(suite, error):
    suite.write("cases/cargo", f"#!/bin/sh\necho {error}; exit 1\n").chmod(0o755)
    assert "pass_env" not in suite.case("", command="./cargo run").run().fails("exit").says("`cargo build`").text
    assert "cargo build" not in suite.case("", command=sh("echo cargo run; exit 1")).run().fails("exit").text


@pytest.mark.parametrize(("command", "told"), [("./npm start", "false"), ("sh npx tool", "false"), ("./pnpx", "")])
def test_npm_is_told_not_to_look_for_a_newer_release(suite, command, told):
    for name in ("npm", "npx", "pnpx"):
        suite.write(f"cases/{name}", "#!/bin/sh\necho $NPM_CONFIG_UPDATE_NOTIFIER\n").chmod(0o755)
    suite.case(f"{told}\n", command=command).run().passes()


def test_poetry_is_to_start_the_harness_if_it_lacks_its_packages(suite):
    script = suite.write("cases/poetry", "#!/bin/sh\necho Creating virtualenv in $HOME/.cache; exit 1\n")
    script.chmod(0o755)
    suite.case("", command="./poetry run app").run().fails("exit").says("put `poetry run --` before `harness`")
    script.write_text("#!/bin/sh\nexit 1\n")
    assert "HOME is" not in suite.run().fails("exit").text


def test_a_module_in_the_users_own_packages_is_pointed_out(suite):
    suite.write("home/.local/lib/python3.11/site-packages/dice.py", "")
    home = {"HOME": str(suite.root / "home")}
    suite.case("", command=python("import dice")).run(env=home).fails("exit").says("dice is installed in yours")
    for other in ("cards", "dic"):
        assert "HOME is" not in suite.case("", command=python(f"import {other}")).run(env=home).fails("exit").text
