# One Slurm job for each run of a sweep. A job that runs out of time is requeued, and resumes.
defaults:
  - submitit_slurm

gpus_per_node: 1
cpus_per_task: 8
mem_gb: 32
timeout_min: 720
max_num_timeout: 10 # requeueings
