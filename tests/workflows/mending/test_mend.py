import sys

import pexpect
import pytest
from support import environment

SHOP = """
import os
for day in (1, 2):
    for question in os.environ.get("ONLY") or %r:
        print("got", len(input({"a": f"Day {day}. Apples? ", "p": "Pears? ", "b": "A bag? "}[question])))
"""
HEAD = "command: python3 shop.py\nend: stop\n"
CASES = HEAD + "cases:\n  - name: long  # both days\n    input: [1, 2, 3, 4]\n  - name: short\n    input: [5, 6]\n"
FIRST_DAY = "Day 1. Apples? 5\ngot 1\nPears? 6\ngot 1\nDay 2. Apples? "


def shop(suite, questions, cases=CASES):
    suite.write("cases/shop.py", SHOP % questions)
    suite.write("cases/t.yaml", cases)
    suite.write("cases/t/short.screen", FIRST_DAY)
    suite.write("cases/t/long.screen", FIRST_DAY.replace("5", "1").replace("6", "2") + "3\ngot 1\nPears? 4\ngot 1\n")
    return suite


def on_a_terminal(suite):
    command = ["-m", "harness", "mend"]
    return pexpect.spawn(sys.executable, command, cwd=suite.root, env=environment(), encoding="utf-8", timeout=50)


def status_of(child):
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_one_answer_serves_every_case_and_review_asks_once(suite):
    call = shop(suite, "abp").harness("mend", "--answer", "bag", "x")
    assert call.status == 0, call.text
    assert 'added "x" 2 times at "A bag?"' in call.text
    assert suite.text("cases/t.yaml") == CASES.replace("1, 2, 3, 4", "1, x, 2, 3, x, 4").replace("5, 6", "5, x, 6")
    assert suite.text("cases/t/short.screen") == FIRST_DAY
    suite.run()
    assert "change 1 of 1" in suite.harness("review", stdin=b"q\n").text


def test_a_single_key_keeps_its_place_among_swapped_prompts(suite):
    source = 'read -n1 -p "Sure? [y/n] "; echo; for q in {}; do read -p "$q: "; done'
    suite.case("Sure? [y/n] y\nAge: 5\nTown: rome\n", input=[{"text": "y"}, 5, "rome"], command="bash ask.sh")
    suite.write("cases/ask.sh", source.format("Town Age"))
    suite.run("--update").fails("wrong-prompt")
    assert suite.harness("mend").status == 0
    suite.save().passes()
    assert suite.text("cases/t.screen") == "Sure? [y/n] y\nTown: rome\nAge: 5\n"


def test_swapped_prompts_keep_their_steps(suite):
    assert shop(suite, "pa").harness("mend").status == 0
    assert suite.text("cases/t.yaml") == CASES.replace("1, 2, 3, 4", "2, 1, 4, 3").replace("5, 6", "6, 5")


def test_a_new_prompt_with_no_answer_is_shown_once(suite):
    call = shop(suite, "abp").harness("mend")
    assert (call.status, call.text.count("is new"), suite.text("cases/t.yaml")) == (1, 1, CASES)
    assert "harness mend --answer 'A bag' STEPS" in call.text


def test_a_person_is_asked_once(suite):
    child = on_a_terminal(shop(suite, "abp"))
    child.expect_exact("answer: ")
    assert "A bag?" in child.before
    child.sendline("x")
    assert status_of(child) == 0
    assert "[1, x, 2, 3, x, 4]" in suite.text("cases/t.yaml")


def test_a_shared_input_changes_only_if_unselected_cases_agree(suite):
    cases = HEAD + "input: [5, 6]\ncases:\n  - name: short\n  - name: other\n    env: {ONLY: ap}\n"
    shop(suite, "pa", cases).write("cases/t/other.screen", FIRST_DAY)
    call = suite.harness("mend", "cases/t.yaml::short")
    assert (call.status, suite.text("cases/t.yaml")) == (1, cases)
    assert "cases/t.yaml::other, which now need different steps" in call.text


def test_a_locked_case_is_named_and_left(suite):
    call = shop(suite, "pa", "locked: true\n" + CASES).harness("mend")
    assert (call.status, suite.text("cases/t.yaml")) == (1, "locked: true\n" + CASES)
    assert "left cases/t.yaml::short\n  it is locked" in call.text


def test_an_input_that_still_fails_is_not_written(suite):
    shop(suite, "abp").write("cases/shop.py", SHOP % "abp" + "raise SystemExit(3)\n")
    call = suite.harness("mend", "--answer", "bag", "x", "cases/t.yaml::long")
    assert (call.status, suite.text("cases/t.yaml")) == (1, CASES)
    assert "with the mended input it still fails" in call.text


def test_a_bad_answer_is_a_wrong_call(suite):
    shop(suite, "ap").harness("mend", "--answer", "(", "x").refuses("is not a regex")
    suite.harness("mend", "--answer", "bag", "[]").refuses("--answer")


def test_a_person_may_accept_the_new_pairing(suite):
    child = on_a_terminal(shop(suite, "abp", HEAD + "cases:\n  - name: short\n    input: [5, 6]\n"))
    child.expect_exact("answer: ")
    child.sendline("")
    child.expect_exact("[y/N] ")
    child.sendline("y")
    assert status_of(child) == 0
    assert suite.text("cases/t/short.screen") == "Day 1. Apples? 5\ngot 1\nA bag? 6\ngot 1\nPears? "


def test_a_case_that_ends_between_swapped_prompts(suite):
    cases = CASES.replace("[5, 6]", "[5, 6, 7]\n    end: eof\n    exit: 1")
    shop(suite, "pa", cases).write("cases/t/short.screen", FIRST_DAY + "7\ngot 1\nPears? \nBye\n")
    call = suite.harness("mend")
    assert call.status == 0, call.text
    assert suite.text("cases/t.yaml") == cases.replace("1, 2, 3, 4", "2, 1, 4, 3").replace("5, 6, 7", "6, 5")


def test_a_case_that_only_reaches_its_end_sooner_is_left(suite):
    suite.write("cases/t.yaml", HEAD + "input: [1, 2]\n")
    suite.write("cases/shop.py", "input('Guess? ')\ninput('Again? ')\n")
    suite.write("cases/t.screen", "Guess? 1\nGuess? 2\nAgain? ")
    assert suite.harness("mend").status == 1
    assert "[1, 2]" in suite.text("cases/t.yaml")


def test_an_empty_answer_on_a_line_of_its_own_is_kept(suite):
    suite.write("cases/t.yaml", HEAD + 'input: ["", 2]\n')
    suite.write("cases/shop.py", "print('The rules:')\nwhile True: input('Hint?\\n'); input('Guess:\\n')\n")
    suite.write("cases/t.screen", "The rules:\nGuess:\n\nGuess:\n2\nGuess:\n")
    assert suite.harness("mend", "--answer", "Hint", "n").status == 0
    assert '[n, "", n, 2, n]' in suite.text("cases/t.yaml").replace('"n"', "n")


def test_an_empty_answer_is_not_put_down_to_the_next_question(suite):
    suite.write("cases/t.yaml", HEAD + 'input: [7, "", 7, 2, 7]\n')
    suite.write("cases/shop.py", "while True: input('Guess:\\n')\n")
    suite.write("cases/t.screen", "Hint?\n7\nGuess:\n\nHint?\n7\nGuess:\n2\nHint?\n7\nGuess:\n")
    assert suite.harness("mend").status == 0
    assert '["", 2]' in suite.text("cases/t.yaml")


def test_the_answer_to_a_new_password_prompt_is_not_saved(suite):
    suite.write("cases/login.py", "import getpass; input('User? '); getpass.getpass(); input('Room? ')")
    suite.write("cases/t.yaml", "command: python3 login.py\ninput: [ann, hall]\n")
    suite.write("cases/t.screen", "User? ann\nRoom? hall\n")
    call = suite.harness("mend", "--answer", "Password", "zq7-hunter").says("export PASSWORD=")
    assert call.status == 0 and "zq7" not in call.text
    assert suite.text("cases/t.yaml").endswith("input: [ann, {secret: {env: PASSWORD}}, hall]\n")
    suite.run(env={"PASSWORD": "zq7-hunter"}).fails("mismatch")


def test_an_answer_with_an_arrow_key_in_it_is_asked_for_again(suite):
    child = on_a_terminal(shop(suite, "abp"))
    for line in ("y\x1b[Dx", "x"):
        child.expect_exact("answer: ")
        child.sendline(line)
    assert status_of(child) == 0
    assert "[5, x, 6]" in suite.text("cases/t.yaml")


def test_a_real_key_for_a_new_prompt_that_echoes_is_not_saved(suite):
    suite.write("cases/login.py", "input('User? '); input('API key: '); input('Room? ')")
    suite.case("User? ann\nRoom? hall\n", command="python3 login.py", input=["ann", "hall"])
    call = suite.harness("mend", "--answer", "key", "zq7live8Abc123").says("looks like a real secret")
    assert call.status == 1 and "zq7" not in call.text + suite.text("cases/t.yaml")
    assert suite.harness("mend", "--answer", "key", "test").status == 0


@pytest.mark.parametrize(
    ("asks", "meets"),
    [("input('Host? '); getpass.getpass()", "Host?"), ("pass", "Room?"), ("input('Password: ')", None)],
)
def test_a_password_that_has_slid_onto_a_prompt_that_echoes_is_sent_to_mend(suite, asks, meets):
    suite.write("cases/login.py", f"import getpass; input('User? '); {asks}; input('Room? ')")
    steps = ["ann", {"secret": "zq7-hunter"}, "hall"]
    suite.case("User? ann\nPassword: \nRoom? hall\n", command="python3 login.py", input=steps)
    outcome = suite.run().fails("secret-echoed")
    if meets:
        outcome.says("wrong prompts", f'used to answer "Password:", and now meets "{meets}"', "harness mend")
    else:
        assert "wrong-prompt" not in outcome.run["reasons"]
