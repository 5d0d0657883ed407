"""Run any sequence classifier with transformers, on a CPU or a GPU."""

from pathlib import Path
from typing import Any

from entails.core.errors import MissingExtraError, ModelError
from entails.encoder.outputs import Output, late_layers, outputs_of
from entails.encoder.tokens import PairTokenizer, Tokens


class TorchBackend:
    batch_tokens = 4096

    def __init__(self, folder: Path, device: str, threads: int) -> None:
        try:
            import torch
            from transformers import AutoModelForSequenceClassification, AutoTokenizer
        except ImportError as error:
            job = "A model that is not DeBERTa-v3" if device == "cpu" else f"The device '{device}'"
            raise MissingExtraError(job, "torch") from error

        if device.startswith("cuda") and not torch.cuda.is_available():
            raise ModelError("torch finds no CUDA GPU here. Leave out --device to use the CPU.")
        try:
            self._device = torch.device(device)
            model = AutoModelForSequenceClassification.from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
            )
            self._model = model.to(self._device).eval()
            tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelError(f"{folder} cannot be loaded on '{device}': {error}") from error
        torch.set_num_threads(threads)
        # RoBERTa and its kin spend two positions on padding.
        positions = getattr(model.config, "max_position_embeddings", 514) - 2
        window = min(tokenizer.model_max_length, positions, 2048)
        self.tokenizer = PairTokenizer(tokenizer.backend_tokenizer.to_str(), window)
        self._segments = (
            self.tokenizer.uses_segments and getattr(model.config, "type_vocab_size", 0) > 1
        )
        linear = [layer for layer in model.modules() if isinstance(layer, torch.nn.Linear)]
        linear[-1].register_forward_pre_hook(self._keep_pooled)

    def _keep_pooled(self, _layer: Any, inputs: Any) -> None:
        """The pooled vector is whatever the last linear layer reads."""
        self._pooled = inputs[0] if inputs[0].ndim == 2 else inputs[0][:, -1]

    def run(self, batches: list[list[Tokens]]) -> list[list[Output]]:
        """The inputs of a batch are equally long."""
        import torch

        results = []
        with torch.inference_mode():
            for batch in batches:
                ids = torch.tensor([tokens.ids for tokens in batch])
                inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
                if self._segments:
                    starts = torch.tensor([[tokens.hypothesis_start] for tokens in batch])
                    inputs["token_type_ids"] = (torch.arange(ids.shape[1]) >= starts).long()
                inputs = {name: tensor.to(self._device) for name, tensor in inputs.items()}
                output = self._model(**inputs, output_hidden_states=True)
                every = output.get("hidden_states") or output["decoder_hidden_states"]
                late = [every[i] for i in late_layers(len(every) - 1)]
                logits, pooled, *layers = (
                    tensor.cpu().numpy() for tensor in (output.logits, self._pooled, *late)
                )
                results.append(outputs_of(batch, logits, pooled, layers))
        return results
