_target_: preblock.tasks.onset.Onset
leads_ms: [250, 500, 1000] # from a window's end to the onset
early_s: 3.0 # a warning this long before an onset is not false
windows_per_epoch: null # as many as there are
