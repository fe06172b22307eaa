def sample(folder):
    raise NotImplementedError
