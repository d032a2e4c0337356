#include "bindings.hpp"
#include "voxform/frame_classifier.hpp"

namespace voxform::bindings {
namespace {

py::tuple process(FrameClassifier& classifier, const Array<double>& features) {
    FrameClasses classes;
    {
        const py::gil_scoped_release release;
        classes = classifier.process(view(features), interruptible(1));
    }
    const std::size_t frames = classes.summaries.size();
    const auto column = [&]<class T>(T FrameSummary::* member) {
        Array<T> values(static_cast<py::ssize_t>(frames));
        for (std::size_t i = 0; i < frames; ++i)
            values.mutable_data()[i] = classes.summaries[i].*member;
        return values;
    };
    const std::size_t n_classes = classifier.settings().n_classes;
    const std::size_t dimension = classifier.settings().dimension;
    return py::make_tuple(
        adopt(std::move(classes.labels)), adopt(std::move(classes.priors), {frames, n_classes}),
        adopt(std::move(classes.means), {frames, n_classes, dimension}),
        adopt(std::move(classes.covariances), {frames, n_classes, dimension, dimension}),
        column(&FrameSummary::error_bound), column(&FrameSummary::mean_term),
        column(&FrameSummary::covariance_term), column(&FrameSummary::reseeded),
        column(&FrameSummary::passes));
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
