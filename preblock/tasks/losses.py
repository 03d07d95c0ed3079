"""Losses of one head. Each takes logits, labels and the training split's positive share."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid


@dataclass(frozen=True)
class BalancedBce:
    """Cross-entropy with `pos_weight`, so that both classes weigh the same in all."""

    def __call__(self, logits: Tensor, labels: Tensor, positive_share: float) -> Tensor:
        weight = logits.new_full((), (1 - positive_share) / positive_share)
        return binary_cross_entropy_with_logits(logits, labels, pos_weight=weight, reduction="none")


@dataclass(frozen=True)
class AsymmetricFocal:
    """Focal loss with a focusing power for each class. `alpha` weighs the positives."""

    alpha: float
    gamma_positive: float
    gamma_negative: float

    def __call__(self, logits: Tensor, labels: Tensor, positive_share: float) -> Tensor:
        positive = (-logits).sigmoid() ** self.gamma_positive * logsigmoid(logits)
        negative = logits.sigmoid() ** self.gamma_negative * logsigmoid(-logits)
        return -self.alpha * labels * positive - (1 - self.alpha) * (1 - labels) * negative


def distillation(logits: Tensor, teacher_logits: Tensor, temperature: float) -> Tensor:
    """Cross-entropy with a softened teacher, scaled so that its gradient keeps its size."""
    soft_labels = (teacher_logits / temperature).sigmoid()
    loss = binary_cross_entropy_with_logits(logits / temperature, soft_labels, reduction="none")
    return temperature**2 * loss


def mean_where(loss: Tensor, known: Tensor) -> Tensor:
    return (loss * known).sum() / known.sum().clamp(min=1)
