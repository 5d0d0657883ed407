"""The HTTP API: our own routes, those of Text Embeddings Inference, and the page."""

import asyncio
import json
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

import entails
from entails.core.errors import EntailsError, InputError, MissingExtraError
from entails.core.labels import THREE_WAY, TWO_WAY
from entails.core.resources import DATA
from entails.core.verdict import Verdict
from entails.documents.document import Document
from entails.documents.files import parse_noting_skips
from entails.pipeline.judge import Judge
from entails.report import pages
from entails.runs.faults import PairFaultError
from entails.server import schemas
from entails.server.batching import Batcher, Question
from entails.server.guard import Guard, Policy, refusal
from entails.server.metrics import Metrics
from entails.store.storage import fingerprint
from entails.tables.cells import source_of
from entails.tables.results import json_line

_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.ErrorReply} for status in (400, 403, 408, 413, 422, 424, 429)
}
_ERRORS[401] = {"description": "The API key is missing or wrong."}
_ERRORS_AS_JSON: dict[int | str, dict[str, Any]] = {
    status: {"content": {"application/json": {}}} for status in _ERRORS
}


class _Service:
    def __init__(self, judge: Judge, policy: Policy) -> None:
        self.judge, self.policy = judge, policy
        self.metrics = Metrics()
        self.batcher = Batcher(judge, self.metrics)
        self.reading = ThreadPoolExecutor(1)  # One file at a time bounds the memory.

    async def verdicts(
        self,
        questions: Sequence[Question],
        request: Request,
        *,
        explain: bool = False,
        batch: bool = False,
    ) -> list[Verdict]:
        with self.metrics.request(batch=batch):
            return await self.batcher.judge(questions, len(await request.body()), explain=explain)

    async def refuse(self, _: Request, error: Exception) -> Response:
        response = _refusal_for(error)
        if response.status_code in (422, 424):
            self.metrics.failed("validation" if response.status_code == 422 else "inference")
        return response

    async def verdict(
        self,
        sources: str | list[Document],
        hypothesis: str,
        body: Any,
        request: Request,
        *,
        explain: bool,
    ) -> Verdict:
        question = Question(
            sources, hypothesis, body.question, None if body.id is None else str(body.id)
        )
        return (await self.verdicts([question], request, explain=explain))[0]


def _json(value: Any) -> Response:
    return Response(json_line(value), media_type="application/json")


def _document(source: str | schemas.NamedSource | dict[str, Any]) -> Document:
    if isinstance(source, schemas.NamedSource):
        starts = tuple(source.page_starts), tuple(source.line_starts)
        return Document(source.text, source.file, *starts)
    read = source_of(source)
    return Document(read) if isinstance(read, str) else read


def _documents(body: schemas.CheckRequest) -> list[Document]:
    return [*map(_document, [body.sources] if isinstance(body.sources, str) else body.sources)]


def _source_from(content: bytes, name: str) -> dict[str, Any]:
    document, skipped = parse_noting_skips(content, name)
    fields = vars(document) | {"warnings": skipped}
    return {name: fields[name] for name in schemas.NamedSource.model_fields}


def _own_routes(service: _Service) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["entails"], responses=_ERRORS)

    @router.post("/judge", response_model=Verdict)
    async def judge(body: schemas.JudgeRequest, request: Request) -> Response:
        """Does the text entail the hypothesis?"""
        verdict = await service.verdict(
            body.text, body.hypothesis, body, request, explain=body.explain
        )
        return _json(verdict.to_dict())

    @router.post("/check", response_model=Verdict)
    async def check(body: schemas.CheckRequest, request: Request) -> Response:
        """Do the sources support each claim of the answer?"""
        verdict = await service.verdict(
            _documents(body), body.answer, body, request, explain=body.explain
        )
        return _json(verdict.to_dict())

    @router.post("/view", response_class=HTMLResponse, responses=_ERRORS_AS_JSON)
    async def view(body: schemas.CheckRequest, request: Request) -> Response:
        """The same check, as the HTML fragment that the page shows."""
        documents = _documents(body)
        verdict = await service.verdict(documents, body.answer, body, request, explain=True)
        fragment = await asyncio.to_thread(
            pages.check_view, verdict, body.answer, documents, body.question
        )
        return HTMLResponse(fragment.encode(errors="replace"))

    upload = {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }

    @router.post("/read", response_model=schemas.NamedSource, openapi_extra={"requestBody": upload})
    async def read(
        request: Request, file: Annotated[str, Query(max_length=500)] = "upload"
    ) -> Response:
        """A file's text, as a source for /v1/check."""
        source = await asyncio.get_running_loop().run_in_executor(
            service.reading, _source_from, await request.body(), file
        )
        return _json(source)

    return router


def _tei_routes(service: _Service) -> APIRouter:
    router = APIRouter(tags=["Text Embeddings Inference"])
    judge, policy = service.judge, service.policy
    labels = TWO_WAY if judge.two_way else THREE_WAY
    encoders = judge.neural
    description = {
        "model_id": judge.name,
        "model_sha": fingerprint(judge),
        "model_dtype": encoders[0].runtime.precision.replace("fp", "float")
        if encoders
        else "float64",
        "served_model_name": judge.name,
        "model_type": {
            "classifier": {
                "id2label": dict(enumerate(labels)),
                "label2id": {x: i for i, x in enumerate(labels)},
            }
        },
        "max_concurrent_requests": policy.max_queue,
        "max_input_length": policy.max_body,
        "max_batch_tokens": policy.max_body,
        "max_batch_requests": None,
        "max_client_batch_size": policy.max_batch,
        "auto_truncate": False,
        "tokenization_workers": 1,
        "version": entails.__version__,
        "sha": None,
        "docker_label": None,
    }
    reply = list[schemas.Prediction] | list[list[schemas.Prediction]]

    @router.post("/invocations", include_in_schema=False)
    @router.post("/", include_in_schema=False)
    @router.post("/predict", response_model=reply, responses=_ERRORS)
    async def predict(body: schemas.PredictRequest, request: Request) -> Response:
        """Every label's score for a pair, or for each pair of a batch, best first."""
        inputs: Any = [body.inputs] if isinstance(body.inputs, str) else body.inputs
        is_batch = bool(inputs) and isinstance(inputs[0], list)
        pairs = inputs if is_batch else [inputs]
        if len(pairs) > policy.max_batch:
            service.metrics.failed("batch_size")
            message = f"batch size {len(pairs)} > maximum allowed batch size {policy.max_batch}"
            return refusal(422, "Validation", message)
        if any(len(pair) in (1, 2) and not any(pair) for pair in pairs):
            service.metrics.failed("validation")
            return refusal(400, "Empty", "`inputs` cannot be empty")
        if any(len(pair) != 2 for pair in pairs):
            raise InputError(
                "Entailment needs a text and a hypothesis. Send one pair as "
                '{"inputs": ["text", "hypothesis"]}, or a list of such pairs.'
            )
        questions = [Question(*pair) for pair in pairs]
        predictions = [
            [
                {"score": math.log(max(p, 1e-9)) if body.raw_scores else p, "label": label}
                for label, p in sorted(verdict.probabilities.items(), key=lambda entry: -entry[1])
            ]
            for verdict in await service.verdicts(questions, request, batch=is_batch)
        ]
        return _json(predictions if is_batch else predictions[0])

    @router.get("/info")
    async def info() -> Response:
        """The model and the limits."""
        return _json(description)

    @router.get("/ping", include_in_schema=False)
    @router.get("/health", response_class=Response)
    async def health() -> Response:
        """An empty 200. The server listens only once its model is ready."""
        return Response()

    @router.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """In Prometheus's text format."""
        return Response(service.metrics.text(), media_type=CONTENT_TYPE_LATEST)

    return router


def _refusal_for(error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        faults = [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:3]]
        return refusal(
            422, "Validation", "; ".join(faults) + ". The body must be application/json."
        )
    if isinstance(error, HTTPException):
        response = refusal(
            422 if error.status_code == 400 else error.status_code, "Validation", error.detail
        )
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, InputError | MissingExtraError) and not isinstance(error, PairFaultError):
        return refusal(422, "Validation", str(error))
    if isinstance(error, EntailsError):
        return refusal(424, "Backend", str(error))
    return refusal(424, "Backend", f"This request failed ({type(error).__name__}).")


def create_app(judge: Judge, policy: Policy | None = None) -> Guard:
    """The ASGI application."""
    policy = policy or Policy()
    service = _Service(judge, policy)
    # FastAPI's own documentation pages load their scripts from a CDN, so they are off.
    app = FastAPI(title="entails", version=entails.__version__, docs_url=None, redoc_url=None)
    app.include_router(_own_routes(service))
    app.include_router(_tei_routes(service))
    for kind in (RequestValidationError, HTTPException, EntailsError, Exception):
        app.add_exception_handler(kind, service.refuse)
    examples = json.loads((DATA / "examples.json").read_bytes())
    page = pages.render_page(
        "try.html",
        ["view.js", "try.js"],
        model=judge.name,
        examples=examples,
        needs_key=bool(policy.api_key),
    )

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})

    return Guard(app, policy, service.metrics)
