"""A writer process that tests kill, limit or run concurrently: `writer DATA STORE [MAX_FILE_BYTES]`."""

import resource
import sys
import time

from featurestore import CocktailError, extract_features
from featurestore.extraction import embed
from featurestore.store import shards
from tests.tiny import A, B, FakeEngine

if __name__ == "__main__":
    engine = FakeEngine()
    engine.before_image = lambda: time.sleep(0.001)
    embed.choose_engine = lambda name, progress: engine
    shards.SAVE_SECONDS = 0.005
    for limit in sys.argv[3:]:
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(limit), int(limit)))
    print("ready", flush=True)
    try:
        print(sum(extract_features(sys.argv[1], sys.argv[2], [A, B]).computed.values()))
    except CocktailError as error:
        sys.exit(str(error))
