"""Dense and linear heads, trained in NumPy because importing TensorFlow takes longer than most training."""
