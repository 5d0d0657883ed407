"""What entails is compared with. They need torch, transformers and sentence-transformers."""

import os
from typing import Any

from corpora import Row

from speed.measuring import Work

_LARGE = {
    "hidden_size": 1024,
    "num_hidden_layers": 28,
    "num_attention_heads": 16,
    "intermediate_size": 2624,
}


def _torch() -> Any:
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    import torch

    torch.set_num_threads(len(os.sched_getaffinity(0)))
    return torch


def modernbert(size: str, dtype: str) -> Work:
    """LettuceDetect's architecture on the whole input. Random weights take the same time."""
    torch = _torch()
    from transformers import AutoTokenizer, ModernBertConfig, ModernBertForTokenClassification

    tokenizer = AutoTokenizer.from_pretrained("answerdotai/ModernBERT-base")
    config = ModernBertConfig(**(_LARGE if size == "large" else {}))
    model = ModernBertForTokenClassification._from_config(
        config, dtype=getattr(torch, dtype)
    ).eval()

    def work(rows: list[Row]) -> None:
        for row in rows:
            text = f"{row.get('question', '')} {row['text']} {row['hypothesis']}"
            with torch.inference_mode():
                model(torch.tensor([tokenizer(text, verbose=False)["input_ids"]]))

    return work


def _cross_encoder(size: str, dtype: str) -> Any:
    torch = _torch()
    from sentence_transformers import CrossEncoder

    from entails.encoder.checkpoints import BASE, LARGE

    folder = str({"base": BASE, "large": LARGE}[size].folder())
    return CrossEncoder(folder, device="cpu", model_kwargs={"dtype": getattr(torch, dtype)})


def cross_encoder(size: str, dtype: str, **options: Any) -> Work:
    """On the preset's own checkpoint. It sorts its input by length."""
    model = _cross_encoder(size, dtype)
    return lambda rows: list(model.predict([(r["text"], r["hypothesis"]) for r in rows], **options))


def every_window() -> Work:
    """``CrossEncoder`` over windows of 400 tokens that overlap by 50."""
    model = _cross_encoder("base", "float32")

    def work(rows: list[Row]) -> None:
        for row in rows:
            ids = model.tokenizer(row["text"], add_special_tokens=False, verbose=False)["input_ids"]
            starts = range(0, max(len(ids) - 50, 1), 350)
            model.predict(
                [(model.tokenizer.decode(ids[i : i + 400]), row["hypothesis"]) for i in starts]
            )

    return work
