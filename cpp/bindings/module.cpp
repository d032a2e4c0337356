#include "bindings.hpp"
#include "voxform/vector_path.hpp"

PYBIND11_MODULE(_core, module, pybind11::mod_gil_not_used()) {
    using voxform::bindings::Submodule;
    module.def("available_vector_paths", &voxform::available_vector_paths);
    module.def("vector_path", &voxform::vector_path_name);
    module.def("set_vector_path", &voxform::set_vector_path, pybind11::arg("name"));
    module.attr("compiler") = VOXFORM_COMPILER;
    for (const Submodule* topic = Submodule::latest; topic != nullptr; topic = topic->previous) {
        auto submodule = module.def_submodule(topic->name);
        topic->bind(submodule);
    }
}
