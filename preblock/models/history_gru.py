"""A bidirectional GRU over the embeddings of consecutive clips."""

import torch
from torch import Tensor, nn

from preblock.labels import HEADS
from preblock.models.cnn import EMBEDDING_SIZE, Cnn
from preblock.models.linear import Standardise
from preblock.models.log_mel import is_present


class HistoryGru(nn.Module):
    def __init__(self, encoder: Cnn, hidden_size: int = 64) -> None:
        super().__init__()
        self.encoder = encoder.requires_grad_(False)
        self.standardise = Standardise(EMBEDDING_SIZE)
        self.onward = nn.GRUCell(EMBEDDING_SIZE, hidden_size)
        self.backward = nn.GRUCell(EMBEDDING_SIZE, hidden_size)
        self.heads = nn.Linear(2 * hidden_size, len(HEADS))

    def forward(self, windows: Tensor) -> Tensor:
        embeddings = [self.encoder.embed(clip) for clip in windows.split(1, dim=1)]
        return self.fuse(torch.stack(embeddings, dim=1) * is_present(windows)[:, :, None])

    def fuse(self, embeddings: Tensor) -> Tensor:
        """(batch, clips, embedding) -> logits. The state passes over padding unchanged."""
        present = is_present(embeddings)[:, :, None] > 0
        embeddings = self.standardise(embeddings)
        steps = range(embeddings.shape[1])
        states = []
        for cell, order in ((self.onward, steps), (self.backward, steps[::-1])):
            state = embeddings.new_zeros(embeddings.shape[0], cell.hidden_size)
            for step in order:
                state = torch.where(present[:, step], cell(embeddings[:, step], state), state)
            states.append(state)
        return self.heads(torch.cat(states, dim=1))
