/* DLPack capsules over a frame's memory. They are made in C because a consumer may delete a tensor
 * on any thread, also without the GIL or after the interpreter has gone. */
#include <Python.h>

#include <gpugrab/frame.h>
#include <gpugrab/image.h>

#define MAX_DIMENSIONS 3

/* The layouts of DLPack 1.0. */
typedef struct {
  void *data;
  int32_t device_type, device_id, n_dimensions;
  uint8_t type_code, type_bits;
  uint16_t type_lanes;
  int64_t *shape, *strides;
  uint64_t byte_offset;
} Tensor;

typedef struct Legacy {
  Tensor tensor;
  void *context;
  void (*deleter) (struct Legacy *self);
} Legacy;

typedef struct Versioned {
  uint32_t major, minor;
  void *context;
  void (*deleter) (struct Versioned *self);
  uint64_t flags;
  Tensor tensor;
} Versioned;

typedef struct {
  Legacy legacy;
  Versioned versioned;
  int64_t shape[MAX_DIMENSIONS], strides[MAX_DIMENSIONS];
  GgFrame *frame;
} Export;

static const char legacy_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

static void
end_export (Export *export)
{
  gg_frame_unref (export->frame);
  g_free (export);
}

static void
delete_legacy (Legacy *legacy)
{
  end_export (legacy->context);
}

static void
delete_versioned (Versioned *versioned)
{
  end_export (versioned->context);
}

/* A consumer renames the capsule, and then it is the one to delete the tensor. */
static void
destroy_capsule (PyObject *capsule)
{
  if (PyCapsule_IsValid (capsule, legacy_name))
    delete_legacy (PyCapsule_GetPointer (capsule, legacy_name));
  else if (PyCapsule_IsValid (capsule, versioned_name))
    delete_versioned (PyCapsule_GetPointer (capsule, versioned_name));
}

static PyObject *
make_capsule (PyObject *module G_GNUC_UNUSED, PyObject *arguments)
{
  PyObject *frame = NULL, *data = NULL;
  Tensor tensor = {.type_lanes = 1};
  long long shape[MAX_DIMENSIONS] = {0};
  int is_versioned = 0;

  if (!PyArg_ParseTuple (arguments, "O!O!(ii)(bb)pL|LL", &PyLong_Type, &frame, &PyLong_Type, &data,
                         &tensor.device_type, &tensor.device_id, &tensor.type_code,
                         &tensor.type_bits, &is_versioned, &shape[0], &shape[1], &shape[2]))
    return NULL;

  Export *export = g_new (Export, 1);
  tensor.n_dimensions = 1 + (shape[1] > 0) + (shape[2] > 0);
  tensor.data = PyLong_AsVoidPtr (data);
  tensor.shape = export->shape;
  tensor.strides = export->strides;
  for (int64_t i = tensor.n_dimensions - 1, stride = 1; i >= 0; stride *= shape[i--]) {
    export->shape[i] = shape[i];
    export->strides[i] = stride;
  }
  export->legacy = (Legacy){tensor, export, delete_legacy};
  export->versioned = (Versioned){1, 0, export, delete_versioned, 0, tensor};
  export->frame = gg_frame_ref (PyLong_AsVoidPtr (frame));

  PyObject *capsule = is_versioned
                          ? PyCapsule_New (&export->versioned, versioned_name, destroy_capsule)
                          : PyCapsule_New (&export->legacy, legacy_name, destroy_capsule);
  if (capsule == NULL)
    end_export (export);
  return capsule;
}

/* One call for what every export needs, where ctypes would take six. */
static PyObject *
describe_image (PyObject *module G_GNUC_UNUSED, PyObject *address)
{
  GgImage *image = PyLong_AsVoidPtr (address);

  if (image == NULL)
    return PyErr_Occurred () ? NULL : PyErr_Format (PyExc_ValueError, "There is no image");
  GgOutput output = gg_image_get_output (image);
  Py_ssize_t width = gg_image_get_width (image), height = gg_image_get_height (image),
             n_channels = gg_image_get_channel_count (image),
             size = (Py_ssize_t) gg_image_get_size_bytes (image),
             pitch = (Py_ssize_t) gg_image_get_stride_bytes (image);
  PyObject *data = PyLong_FromVoidPtr (gg_image_get_device_data (image));

  if (output == GG_OUTPUT_RAW || output == GG_OUTPUT_NV12)
    return pitch > 0 && size % pitch == 0
               ? Py_BuildValue ("Ni(nn)", data, output, size / pitch, pitch)
               : Py_BuildValue ("Ni(n)", data, output, size);
  if (output == GG_OUTPUT_CHW16F || output == GG_OUTPUT_CHW32F)
    return Py_BuildValue ("Ni(nnn)", data, output, n_channels, height, width);
  return Py_BuildValue (n_channels > 1 ? "Ni(nnn)" : "Ni(nn)", data, output, height, width,
                        n_channels);
}

PyMODINIT_FUNC PyInit__dlpack (void);

PyMODINIT_FUNC
PyInit__dlpack (void)
{
  static PyMethodDef methods[] = {{"make_capsule", make_capsule, METH_VARARGS, NULL},
                                  {"describe_image", describe_image, METH_O, NULL},
                                  {0}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_dlpack", .m_methods = methods};
  return PyModule_Create (&module);
}
