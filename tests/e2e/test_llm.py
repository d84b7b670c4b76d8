"""Against a scripted server, and against llama.cpp where scripts/install-test-model has put it."""

import http.server
import json
import socket
import ssl
import subprocess
import threading
import time
import urllib.request
from pathlib import Path

import pytest

MODEL_FOLDER = Path(__file__).resolve().parents[2] / "build-llm"
KEY = "sk-very-secret"
CALL = "example (x=tensor(float32, [2]), key=731)\n"


def answer(text, finish_reason="stop"):
    return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}


class ScriptedServer(http.server.ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.requests, self.rule = [], [], None
        self.flags = ("--llm-url", f"http://127.0.0.1:{self.server_port}/v1/", "--llm-model", "m")


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            {**body, "path": self.path, "key": self.headers["Authorization"]}
        )
        script = [self.server.rule(body, self)] if self.server.rule else self.server.script
        status, reply = script.pop(0) if script else (503, "busy")
        if status is None:
            self.rfile.read(1)  # until the client gives up
            return
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(hound):
    hound.environment["TENSORHOUND_LLM_KEY"] = KEY
    with ScriptedServer() as scripted:
        threading.Thread(target=scripted.serve_forever, daemon=True).start()
        yield scripted
        scripted.shutdown()


def learn(hound, *flags):
    result = hound.run("learn", "known_rules.unlock", "--json", *flags, status=0)
    return json.loads(result.stdout)["apis"][0]["learning"], result.stderr


def test_passing_trouble_is_waited_out_and_the_answer_is_cached(hound, server):
    server.script = [
        (429, "slow down"),
        (500, "oops"),
        answer(""),
        answer(CALL + "example (x=t", "length"),
    ]
    server.script += [answer("require key == 731")] * 3
    first, _ = learn(hound, *server.flags)
    assert first["problem"] == ""
    assert (first["llm"]["proposed_calls"], first["llm"]["valid_calls"]) == (1, 1)
    request = server.requests[0]
    assert (request["path"], request["key"], request["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "m",
    )
    assert '"key="' in request["grammar"] or '", key="' in request["grammar"]

    server.requests.clear()
    assert learn(hound, *server.flags)[0]["llm"] == first["llm"]
    assert not server.requests
    assert all(
        KEY.encode() not in path.read_bytes() for path in hound.folder.rglob("*") if path.is_file()
    )


def test_a_server_that_takes_no_grammar_is_asked_without(hound, server):
    server.script = [(400, "unknown field"), *[answer(CALL)] * 4]
    assert learn(hound, *server.flags)[0]["problem"] == ""
    assert ["grammar" in request for request in server.requests[:2]] == [True, False]


def like_vllm(body, _):
    """It ignores `grammar`, and only a grammar keeps this model from prose."""
    return answer(
        CALL if "root ::=" in body.get("structured_outputs", {}).get("grammar", "") else "Hi"
    )


def like_a_reasoning_model_of_openai(body, _):
    for field in body.keys() - {"model", "messages", "seed", "max_completion_tokens"}:
        hint = " Use 'max_completion_tokens' instead." * (field == "max_tokens")
        return 400, {"error": {"message": f"Unsupported parameter: '{field}'.{hint}"}}
    return answer(CALL) if body["max_completion_tokens"] > 2000 else answer("", "length")


def like_a_model_that_thinks_aloud(body, _):
    thoughts = "<think>\nexample (x=tensor(float32, [2]), key=1)\n"
    return (
        answer(f"{thoughts}</think>{CALL}")
        if body["max_tokens"] > 2000
        else answer(thoughts, "length")
    )


@pytest.mark.parametrize(
    "rule", [like_vllm, like_a_reasoning_model_of_openai, like_a_model_that_thinks_aloud]
)
def test_each_kind_of_server_is_asked_in_its_own_way(hound, server, rule):
    server.rule = rule
    learning, _ = learn(hound, *server.flags)
    assert (learning["llm"]["proposed_calls"], learning["llm"]["valid_calls"]) == (1, 1)


def test_a_deployment_on_azure_gets_its_query_and_its_header(hound, server):
    def like_azure(_, request):
        if request.path != "/openai/deployments/m/chat/completions?api-version=2024-10-21":
            return 404, "Resource not found"
        has_key = request.headers["api-key"] == KEY and not request.headers["Authorization"]
        return answer(CALL) if has_key else (401, "Access denied")

    server.rule = like_azure
    url = f"http://127.0.0.1:{server.server_port}/openai/deployments/m?api-version=2024-10-21"
    assert learn(hound, "--llm-url", url)[0]["problem"] == ""


def test_curl_ca_bundle_names_the_authority_to_trust(hound):
    certificate, key = hound.folder / "certificate.pem", hound.folder / "key.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    command += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-out", certificate, "-keyout", key], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ScriptedServer() as secure:
        secure.socket = context.wrap_socket(secure.socket, server_side=True)
        secure.rule = lambda *_: answer(CALL)
        threading.Thread(target=secure.serve_forever, daemon=True).start()
        flags = ("--llm-url", f"https://127.0.0.1:{secure.server_port}/v1")
        assert "certificate" in hound.run("learn", "known_rules.unlock", *flags, status=2).stderr
        hound.environment["CURL_CA_BUNDLE"] = str(certificate)
        assert learn(hound, *flags)[0]["problem"] == ""
        secure.shutdown()


def test_rules_from_the_model_lead_to_a_first_call_where_its_calls_do_not(hound, server):
    def only_knows_rules(body, _):
        wants_rules = "require RULE" in body["messages"][0]["content"]
        return answer("require key == 731" if wants_rules else CALL.replace("731", "7"))

    server.rule = only_knows_rules
    learning, _ = learn(hound, *server.flags)
    assert (learning["problem"], learning["llm"]["valid_calls"]) == ("", 0)


@pytest.mark.parametrize(
    ("script", "words"), [([], "HTTP 503"), ([(None, "")], "no answer in time")]
)
def test_learning_goes_on_without_a_failing_server(hound, server, script, words):
    server.script = script
    learning, warnings = learn(hound, *server.flags, "--learn-time", "10s")
    assert words in warnings
    assert "no valid call" in learning["problem"]


def test_a_wrong_key_is_named_and_never_shown(hound, server):
    server.script = [(401, f"{KEY} is wrong")]
    message = hound.run("learn", "known_rules.unlock", *server.flags, status=2).stderr
    assert "TENSORHOUND_LLM_KEY" in message
    assert KEY not in message


def test_openais_key_goes_to_another_server_only_with_the_flag(hound, server):
    hound.environment["OPENAI_API_KEY"] = hound.environment.pop("TENSORHOUND_LLM_KEY")
    server.rule = lambda *_: answer(CALL)
    learn(hound, *server.flags)
    assert {request["key"] for request in server.requests} == {None}
    server.requests.clear()
    learn(hound, *server.flags, "--llm-send-openai-key", "--workspace", "second")
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}
    hound.write("tensorhound.toml", "llm-send-openai-key = true\n")
    refusal = hound.run("learn", "known_rules.unlock", *server.flags, status=2).stderr
    assert "llm-send-openai-key" in refusal


def test_jobs_that_get_the_same_refusal_keep_a_limit_on_tokens(hound, server):
    both = threading.Barrier(2, timeout=60)

    def refusing_both_at_once(body, _):
        if "max_tokens" not in body:
            return answer(CALL)
        both.wait()
        return 400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."

    server.rule = refusing_both_at_once
    hound.write("twin.py", "import known_rules\nunlock = known_rules.unlock\n")
    hound.run("learn", "known_rules.unlock", "twin.unlock", "--jobs", 2, *server.flags, status=0)
    limits = [
        each.get("max_tokens") or each.get("max_completion_tokens") for each in server.requests
    ]
    assert len(limits) > 2
    assert all(limits)


def test_a_server_that_is_loading_its_model_is_waited_for(hound, server):
    loading = {"error": {"code": 503, "message": "Loading model", "type": "unavailable_error"}}
    server.script = [(503, loading)] * 5 + [answer(CALL)] * 4
    learning, warnings = learn(hound, *server.flags)
    assert learning["llm"]["valid_calls"] == 1
    assert "language model gave" not in warnings


def test_a_server_that_is_not_there_is_named(hound):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}/v1"
        message = hound.run("learn", "known_rules.unlock", "--llm-url", url, status=2).stderr
    assert "no chat model answers" in message


def test_workers_do_not_get_the_key(hound, server):
    (hound.folder / "nosy.py").write_text(
        "import os\ndef f(n: int):\n    raise ValueError(os.environ.get('TENSORHOUND_LLM_KEY'))\n"
    )
    assert "ValueError: None" in hound.run("learn", "nosy.f", status=0).stdout


@pytest.fixture
def llama_url():
    program, model = MODEL_FOLDER / "llama/bin/llama-server", MODEL_FOLDER / "model.gguf"
    if not (program.exists() and model.exists()):
        pytest.skip("llama.cpp and its model are not installed; see scripts/install-test-model")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", str(port), "-c", "4096"]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                try:
                    direct.open(f"http://127.0.0.1:{port}/health").close()
                    break
                except OSError:
                    time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_the_grammar_makes_a_tiny_real_model_write_calls_and_rules_that_parse(hound, llama_url):
    flags = ("--llm-url", llama_url, "--learn-time", "8m")
    counts = learn(hound, *flags)[0]["llm"]
    assert counts["proposed_calls"] > 0
    assert counts["proposed_rules"] > 0


def test_rewrites_by_the_model_join_the_spectrum_of_localize(hound, server):
    (hound.folder / "bug.py").write_text("import geometry\ngeometry.area(1.5, 2)\n")
    server.script = [answer("```python\nimport geometry\ngeometry.area(1, 2)\n```")] * 40
    flags = ("--sources", "llm", *server.flags)
    report = hound.json("localize", "bug.py", *flags, status=0)
    assert report["tests"] == {"llm": {"passing": 1, "failing": 0, "undecided": 0}}
    assert report["functions"][0]["name"] == "checked"
