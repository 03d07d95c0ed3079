# Arguments of lightning.Trainer; add others as +trainer.NAME=VALUE.
max_epochs: 30
accelerator: auto
devices: 1
num_nodes: 1
strategy: auto
precision: auto # bf16-mixed where the hardware computes bfloat16, else 32-true
