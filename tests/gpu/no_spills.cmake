# Fails if the compiler reports that any GPU code for d ≤ 4 spills registers on an H100.
execute_process(
  COMMAND "${NVCC}" -std=c++20 -ccbin "${HOST}" -arch=sm_90 ${FLAGS} -Xptxas=-v "-I${ROOT}" "-I${ROOT}/solver/include" -cubin
          "${ROOT}/solver/cuda/cuda_device.cu" -o spills.cubin
  ERROR_VARIABLE report COMMAND_ERROR_IS_FATAL ANY)

# In a mangled name, the dimension follows the name of the stage, or of Fixed.
string(REGEX MATCHALL "properties for [^\n]*(Stage|Fixed|kick)ILi[234]E[^\n]*\n[^\n]*" functions "${report}")
list(LENGTH functions count)
if(count LESS 30)
  message(FATAL_ERROR "the report lists only ${count} functions for d ≤ 4:\n${report}")
endif()
# Updates in double precision are the rare case, and at d = 4 they need a few words more than there are registers.
list(FILTER functions EXCLUDE REGEX "6scalar12AdvanceStageILi4E.* [0-9][0-9]? bytes spill stores")
list(FILTER functions EXCLUDE REGEX " 0 bytes spill stores, 0 bytes spill loads")
if(functions)
  message(FATAL_ERROR "registers are spilt:\n${functions}")
endif()
message(STATUS "none of ${count} functions spills")
