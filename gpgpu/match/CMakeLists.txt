target_sources(runnel PRIVATE
  block_cache.cpp descriptors.cpp device_passes.cpp encoding.cpp match.cpp reference.cpp reranker.cpp)
