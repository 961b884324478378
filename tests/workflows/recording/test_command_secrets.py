"""A secret in the command line goes into no file."""

import os
import shlex
import subprocess

import pytest
import yaml

from harness.workflows.recording.command_secrets import found_in, without_texts

KEY = "zq7hunter99"
COUNTS = "import sys; print([len(word) for word in sys.argv[1:]])"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tool --password tulip", {"tulip": "PASSWORD"}),
        ("tool -v --db-password='two words'", {"two words": "DB_PASSWORD"}),
        (f"tool --token={KEY} --api-key abcdef", {KEY: "TOKEN", "abcdef": "API_KEY"}),
        (f"tool --pass {KEY}", {KEY: "PASSWORD"}),
        (f"env API_TOKEN={KEY} PGPASSWORD=tulip tool", {KEY: "API_TOKEN", "tulip": "PGPASSWORD"}),
        (f"sh -c 'API_TOKEN={KEY} tool --password \"tulip\"; ls'", {KEY: "API_TOKEN", "tulip": "PASSWORD"}),
        ("tool https://ann:tu@lip@example.org/a", {"tu@lip": "PASSWORD"}),
        (f"tool 'https://example.org/?a=1&access_token={KEY}&b=2'", {KEY: "ACCESS_TOKEN"}),
        ("tool 'host=db password=tulip user=ann'", {"tulip": "PASSWORD"}),
        (f"curl -H 'Authorization: Bearer {KEY}'", {KEY: "TOKEN"}),
        (f"curl -H 'X-Api-Key: {KEY}'", {KEY: "X_API_KEY"}),
        (f"curl -u ann:{KEY}", {KEY: "TOKEN"}),
        ("mysql -u ann -ptulip shop", {"tulip": "PASSWORD"}),
        ("docker exec -it db /usr/bin/mariadb-dump '-ptwo words;'", {"two words;": "PASSWORD"}),
        ("""sh -c "mysql -p'two words' shop; mysql -ptulip|cat" """, {"two words": "PASSWORD", "tulip": "PASSWORD"}),
        ("sshpass -p tulip ssh -p 2222 host", {"tulip": "PASSWORD"}),
        ("redis-cli -p 6379 -a tulip", {"tulip": "PASSWORD"}),
        ("sqlcmd -U ann -P tulip", {"tulip": "PASSWORD"}),
        ("./db.sh -phunter2", {"hunter2": "PASSWORD"}),
        (f"tool -u ann -p {KEY}", {KEY: "PASSWORD"}),
        ("tool -tzq8fromshell", {"zq8fromshell": "MY_TOKEN"}),
    ],
)
def test_a_secret_is_found(line, expected):
    assert found_in(shlex.split(line), {"MY_TOKEN": "zq8fromshell"}) == expected


@pytest.mark.parametrize(
    "line",
    [
        "tool --key name --key column12 --sort-key column12",
        "tool --password-file x --password-stdin abc --token-count 5 --max-tokens 100000000",
        "tool --password --verbose --no-password host --ask-password host",
        "tool --password ./pw --api-key key.txt --password=false --password $HARNESS_SEED",
        "game --token player1",
        "mysql -u ann -p shop2024",
        "sh -c 'mysql -p\"$PW\" shop'",
        "sh -c 'mkdir -p build2024; find . -print0'",
        "docker run -u ann -p 127.0.0.1:8080:80/tcp -p8080:8080 image",
        "game -player1 -players12 -port8080 -profile=test12",
        "game --token X --secret banana --secret 42 --pass 2",
        "tool https://example.org:8080/a@b ssh://git@example.org --user 1000:1000",
        "sh -c 'tool --password \"$PW\"'",
        "python3 -c 'password=input(); api_key=os.environ[0]; print(\"Password: wrong\", password==1)'",
        "sh -c 'printf \"Password: \"; read password; echo password: accepted'",
    ],
)
def test_no_false_alarm(line):
    assert found_in(shlex.split(line), {}) == {}


def test_the_program_gets_the_very_words():
    text = "a b'\"$x *"
    words = ["printf", "[%s]", "", f"it's={text}", "$HOME *", text]
    command = without_texts(words, {"PW": text})
    assert text not in command[2]
    assert subprocess.check_output(command, env=os.environ | {"PW": text}) == subprocess.check_output(words)


def holders(suite, text):
    return [path for path in suite.root.rglob("*") if path.is_file() and text in path.read_text()]


def test_record_saves_a_variable_and_a_run_asks_for_it(suite):
    suite.write("tool.py", COUNTS)
    suite.harness("record", "cases/t.yaml", "--", "python3", "tool.py", "--password", "tulip").says("export PASSWORD=")
    assert suite.text("cases/t.screen") == "[10, 5]\n"
    suite.run(env={"PASSWORD": "tulip"}).passes()
    assert not holders(suite, "tulip")
    suite.run("--update").fails("launch").says('needs the variable "PASSWORD"')


def test_a_quote_in_a_folders_name_does_not_break_the_command(suite):
    suite.write("ann's/tool.py", COUNTS)
    command = ["python3", "$HARNESS_DIR/tool.py", f"-p{KEY}", "$$HARNESS_SEED"]
    suite.harness("record", "ann's/t.yaml", "--", *command).says("export PASSWORD=")
    suite.run("ann's", env={"PASSWORD": KEY}).passes()
    assert (suite.text("ann's/t.screen"), holders(suite, KEY)) == ("[13, 13]\n", [])


def test_a_password_that_looks_like_a_variable_is_given_as_it_is(suite):
    suite.write("tool.py", COUNTS)
    suite.harness("record", "cases/t.yaml", "--", "python3", "tool.py", "--password", "a1$HARNESS_SEED").says("export")
    assert (suite.text("cases/t.screen"), holders(suite, "a1$")) == ("[10, 15]\n", [])


def test_record_refuses_a_real_one_that_the_program_prints(suite):
    assert suite.harness("record", "cases/t.yaml", "--", "echo", "--token", KEY).says("printed a secret").status == 1
    assert not holders(suite, KEY)


def test_a_plain_word_that_shows_anyway_stays(suite):
    suite.harness("record", "cases/t.yaml", "--", "echo", "--password", "mydb").says("saved as it is")
    assert yaml.safe_load(suite.read("cases/t.yaml"))["command"] == ["echo", "--password", "mydb"]


def test_a_variable_may_lead_the_command_and_one_that_is_not_inherited_is_named(suite):
    suite.write("tool.py", "import os; print(len(os.environ['API_TOKEN']))")
    call = suite.harness("record", "cases/t.yaml", "--", "python3", "tool.py", env={"API_TOKEN": KEY})
    assert call.says("does not inherit your API_TOKEN").status == 1
    suite.harness("record", "cases/t.yaml", "--", f"API_TOKEN={KEY}", "python3", "tool.py").says("export API_TOKEN=")
    suite.run(env={"API_TOKEN": KEY}).passes()
    assert (suite.text("cases/t.screen"), holders(suite, KEY)) == ("11\n", [])


def test_import_saves_a_variable(suite):
    for name, text in {"tool.py": COUNTS, "a.in": "", "a.out": "[7, 11]\n"}.items():
        suite.write(f"old/{name}", text)
    suite.harness("import", "old", "--command", f"python3 tool.py --token {KEY}").says("export TOKEN=")
    suite.run(env={"TOKEN": KEY}).passes()
    assert not holders(suite, KEY)
    suite.write("old/a.out", KEY)
    suite.harness("import", "old", "--force", "--command", f"python3 tool.py --token {KEY}").refuses("TOKEN")
