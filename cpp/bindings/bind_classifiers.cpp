#include "bindings.hpp"
#include "voxform/frame_classifier.hpp"

namespace voxform::bindings {
namespace {

py::tuple process(FrameClassifier& classifier, const Array<double>& features) {
    FrameClasses classes;
    std::vector<double> summaries;
    {
        const py::gil_scoped_release release;
        classes = classifier.process(view(features), interruptible(1));
        for (const FrameSummary& frame : classes.summaries) {
            summaries.insert(summaries.end(),
                             {frame.error_bound, frame.mean_term, frame.covariance_term,
                              frame.reseeded ? 1.0 : 0.0, static_cast<double>(frame.passes)});
        }
    }
    return py::make_tuple(adopt(std::move(classes.labels)), adopt(std::move(classes.priors)),
                          adopt(std::move(classes.means)), adopt(std::move(classes.covariances)),
                          adopt(std::move(summaries)));
}

void bind(py::module_& module) {
    module.attr("MAX_FRAME_LENGTH") = max_frame_length;
    module.attr("MAX_DIMENSION") = max_feature_dimension;
    module.attr("MAX_CLASSES") = max_classes;
    py::class_<FrameClassifier>(module, "FrameClassifier")
        .def(py::init([](std::size_t dimension, int method, std::size_t n_classes,
                         std::size_t frame_length, std::size_t min_class_size, double shrinkage) {
            return FrameClassifier({static_cast<ClassifierMethod>(method), dimension, n_classes,
                                    frame_length, min_class_size, shrinkage});
        }))
        .def("process", &process)
        .def("label_unfinished_frame",
             [](const FrameClassifier& classifier) {
                 std::vector<std::int64_t> labels;
                 {
                     const py::gil_scoped_release release;
                     labels = classifier.label_unfinished_frame();
                 }
                 return adopt(std::move(labels));
             })
        .def("save", [](const FrameClassifier& classifier) { return adopt(classifier.save()); })
        .def("restore", [](FrameClassifier& classifier, const Array<double>& state) {
            classifier.restore(view(state));
        });
}

const Submodule submodule("classifiers", bind);

}  // namespace
}  // namespace voxform::bindings
