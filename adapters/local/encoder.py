"""A sentence encoder on the CPU: an ONNX model whose token vectors are averaged."""

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from frontdesk.ports.errors import SetupError

Vectors = NDArray[np.float32]
MOST_TOKENS = 128  # of a message; the rest is not read
log = logging.getLogger("frontdesk")


class Encoder:
    def __init__(self, tokenizer: Path, weights: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a server's turns already run side by side
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
            self._tokenizer.no_padding()
            self._tokenizer.enable_truncation(MOST_TOKENS)
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._inputs = [wanted.name for wanted in self._session.get_inputs()]
            probe = self.encode("Where is the parcel that I ordered?")
        except Exception as error:  # neither library has a base class for its errors
            message = f"{weights} and {tokenizer.name} are not a sentence encoder that can be run: {error}"
            raise SetupError("bad_model", message) from None
        self._identity = hashlib.sha256(probe.tobytes()).hexdigest()  # any other model gives another vector

    def encode(self, text: str) -> Vectors:
        """Of length 1. There are no batches, since a quantised model's result depends on the whole batch."""
        text = text.encode(errors="replace").decode()  # the tokeniser refuses half of a surrogate pair
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        vector: Vectors = tokens[0, :, :].mean(axis=0, dtype=np.float32)
        return vector / np.linalg.norm(vector)

    def encode_examples(self, sentences: Sequence[str]) -> Vectors:
        """They are kept on disk, since a desk's examples take seconds. A customer's words never are."""
        key = hashlib.sha256(json.dumps([self._identity, *sentences]).encode()).hexdigest()
        path = _cache_folder() / f"{key}.npy"
        try:
            vectors: Vectors = np.load(path)
        except (OSError, ValueError, EOFError):
            vectors = np.stack([self.encode(sentence) for sentence in sentences])
            _keep(vectors, path)
        return vectors


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "frontdesk" / "examples"


def _keep(vectors: Vectors, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as file:
            np.save(file, vectors)
        Path(file.name).chmod(0o644)  # an image is often built by one user and run by another
        Path(file.name).replace(path)
    except OSError as error:
        log.info("The examples will be encoded again at the next start: %s", error)
