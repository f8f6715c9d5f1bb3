find_package(verilator QUIET)
if(NOT verilator_FOUND)
  message(STATUS "No Verilator: the RTL testbenches are left out")
  return()
endif()

# With -Wall any lint warning stops the build.
add_library(weft_test_designs STATIC)
verilate(weft_test_designs SYSTEMC PREFIX MeshRouterRtl TOP_MODULE weft_mesh_router
  SOURCES ${weft_RTL_DIR}/weft_link_pkg.sv ${weft_RTL_DIR}/weft_mesh_router.sv
  INCLUDE_DIRS ${weft_RTL_DIR} VERILATOR_ARGS -Wall -GVCS_PER_CLASS=2)
verilate(weft_test_designs SYSTEMC PREFIX LaneAllocatorRtl
  SOURCES ${weft_RTL_DIR}/weft_lane_allocator.sv VERILATOR_ARGS -Wall -GCHIPLETS=6)
target_link_libraries(weft_test_designs PUBLIC SystemC::systemc)
target_compile_features(weft_test_designs PUBLIC cxx_std_17)
target_compile_options(weft_test_designs PRIVATE -O0)
get_target_property(generated_headers weft_test_designs INTERFACE_INCLUDE_DIRECTORIES)
set_target_properties(weft_test_designs PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  UNITY_BUILD_CODE_BEFORE_INCLUDE "#undef VL_PCH_INCLUDED"
  EXPORT_COMPILE_COMMANDS OFF INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${generated_headers}")

weft_add_tests(weft::platform weft::rtl weft_test_designs)
