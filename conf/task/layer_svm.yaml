_target_: preblock.tasks.layer_svm.LayerSvm
variance: 0.9 # that PCA keeps
gammas: [1.0e-1, 1.0e-2, 1.0e-3, 1.0e-4, 1.0e-5]
penalties: [1, 10, 100, 1000]
class_weight: balanced # the paper does not say
