// The instruction set that the kernels run on, chosen once from what the CPU and the OS support.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace voxform {

enum class VectorPath { portable, avx2, avx512 };

/// The names of the paths that this machine can run, widest first.
std::vector<std::string> available_vector_paths();

/// The path in use: the widest available, unless set_vector_path or the environment variable
/// VOXFORM_VECTOR_PATH chose another.
VectorPath vector_path();
std::string vector_path_name();

/// Throws std::invalid_argument unless the name is one of available_vector_paths().
void set_vector_path(std::string_view name);

}  // namespace voxform
