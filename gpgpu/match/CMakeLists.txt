target_sources(runnel PRIVATE
  descriptors.cpp encoding.cpp judge.cpp match.cpp nearest.cpp reference.cpp block_cache.cpp rules.cpp)
