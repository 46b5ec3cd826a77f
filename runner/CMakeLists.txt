set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS mpi serialization)
find_package(CLI11 REQUIRED)

# The library under the commands. It prints nothing, and leaves the process as it is.
add_library(icasweep_runner STATIC
  plan/forecast.cpp plan/plan.cpp plan/theorem_notes.cpp
  run/gpu_backend.cpp run/launcher.cpp run/master.cpp run/run.cpp run/thread_pool.cpp
  scheduling/cost_model.cpp scheduling/distinct_runs.cpp scheduling/rounds.cpp scheduling/scheduler.cpp
  scheduling/shards.cpp scheduling/tile_shape.cpp scheduling/workload.cpp
  submit/job_script.cpp submit/submit.cpp submit/wall_time.cpp
  clean_recording.cpp merge.cpp separate_recording.cpp status.cpp)
icasweep_source_target(icasweep_runner)
target_link_libraries(icasweep_runner PUBLIC icasweep_analysis icasweep_gpu
  PRIVATE fmt::fmt Threads::Threads Boost::headers nlohmann_json::nlohmann_json)

# What belongs to a whole process: its terminal, its signals, its exit code and its place in an MPI job.
add_library(icasweep_console STATIC
  console/crash.cpp console/progress.cpp console/run_process.cpp console/stop.cpp
  mpi/channel.cpp mpi/mpi_pool.cpp mpi/worker_rank.cpp)
icasweep_source_target(icasweep_console)
target_link_libraries(icasweep_console PUBLIC icasweep_runner PRIVATE Boost::mpi Boost::serialization MPI::MPI_CXX)

add_executable(icasweep
  cli/clean_command.cpp cli/main.cpp cli/results_commands.cpp cli/separate_command.cpp cli/sweep_commands.cpp)
icasweep_source_target(icasweep)
target_link_libraries(icasweep PRIVATE icasweep_console CLI11::CLI11)
# CLI11 is slow to compile, so the commands share one translation unit.
set_target_properties(icasweep PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(icasweep PRIVATE -O1)
