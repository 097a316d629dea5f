# runnel_cuda_architectures(CHOICE NVCC RESULT) turns a value of RUNNEL_CUDA_ARCHITECTURES into a
# list for the CUDA_ARCHITECTURES property, where "90-real" is machine code, "90-virtual" is PTX
# that the driver compiles for that GPU or any later one, and "90" is both. The kernels need
# Turing, so older GPUs are left out, and the list is empty if there are no others.
function(runnel_cuda_architectures choice nvcc result)
  execute_process(COMMAND ${nvcc} --list-gpu-code OUTPUT_VARIABLE listing ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")

  set(before_turing "^([1-6][0-9]|7[0-4])(-real|-virtual)?$")
  if(choice MATCHES "^(distribution|all|all-major)$")
    # Machine code also runs on the later GPUs of its major version. The kernels use nothing newer
    # than Hopper's instructions, so its PTX serves every GPU that this toolkit does not know.
    set(architectures 75-real 80-real 86-real 89-real 90)
    foreach(blackwell 100 120)
      if(blackwell IN_LIST known)
        list(APPEND architectures ${blackwell}-real)
      endif()
    endforeach()
  elseif(choice MATCHES "^(auto|native)$")
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 30)
    string(REPLACE "." "" listing "${listing}")
    string(REGEX MATCHALL "[0-9]+" architectures "${listing}")
    list(REMOVE_DUPLICATES architectures)
    set(unknown ${architectures})
    list(REMOVE_ITEM unknown ${known})
    list(FILTER unknown EXCLUDE REGEX ${before_turing})
    if(failed OR unknown OR NOT architectures)
      # The least that runs anywhere: Turing's PTX, and Hopper's, which has the fused add-min.
      set(architectures 75-virtual 90)
    endif()
  else()
    set(architectures ${choice})
  endif()
  list(FILTER architectures EXCLUDE REGEX ${before_turing})
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()
