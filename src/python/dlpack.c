/* DLPack capsules over a frame's or a batch's memory. They are made in C because a consumer may
 * delete a tensor on any thread, also without the GIL or after the interpreter has gone. */
#include <Python.h>

#include <dlpack/dlpack.h>
#include <gpugrab/frame.h>
#include <gpugrab/rig.h>

/* Arguments of an export that come before its dimensions. */
#define N_FIXED 5

/* The versioned tensor came with DLPack 1.0, and Debian 12 and Ubuntu 24.04 have 0.6. */
#ifndef DLPACK_MAJOR_VERSION
struct DLManagedTensorVersioned {
  struct {
    uint32_t major, minor;
  } version;
  void *manager_ctx;
  void (*deleter) (struct DLManagedTensorVersioned *self);
  uint64_t flags;
  DLTensor dl_tensor;
};
#endif

typedef struct {
  DLManagedTensor legacy;
  struct DLManagedTensorVersioned versioned;
  int64_t shape[GG_MAX_DIMENSIONS], strides[GG_MAX_DIMENSIONS];
  GgFrame *frame; /* one of these two */
  GgFrameSet *set;
} Export;

static const char legacy_name[] = "dltensor", versioned_name[] = "dltensor_versioned";

static void
end_export (Export *export)
{
  g_clear_pointer (&export->frame, gg_frame_unref);
  g_clear_pointer (&export->set, gg_frame_set_unref);
  g_free (export);
}

static void
delete_legacy (DLManagedTensor *legacy)
{
  end_export (legacy->manager_ctx);
}

static void
delete_versioned (struct DLManagedTensorVersioned *versioned)
{
  end_export (versioned->manager_ctx);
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
export_tensor (PyObject *arguments, gboolean is_batch)
{
  PyObject *owner = NULL, *data = NULL;
  DLTensor tensor = {.dtype.lanes = 1};
  long long shape[GG_MAX_DIMENSIONS] = {0};
  int device_type = 0, is_versioned = 0;

  if (!PyArg_ParseTuple (arguments, "O!O!(ii)(bb)pL|LLLLL", &PyLong_Type, &owner, &PyLong_Type,
                         &data, &device_type, &tensor.device.device_id, &tensor.dtype.code,
                         &tensor.dtype.bits, &is_versioned, &shape[0], &shape[1], &shape[2],
                         &shape[3], &shape[4], &shape[5]))
    return NULL;

  Export *export = g_new (Export, 1);
  tensor.device.device_type = (DLDeviceType) device_type;
  tensor.ndim = (int32_t) PyTuple_Size (arguments) - N_FIXED;
  tensor.data = PyLong_AsVoidPtr (data);
  tensor.shape = export->shape;
  tensor.strides = export->strides;
  for (int64_t i = tensor.ndim - 1, stride = 1; i >= 0; stride *= shape[i--]) {
    export->shape[i] = shape[i];
    export->strides[i] = stride;
  }
  export->legacy =
      (DLManagedTensor){.dl_tensor = tensor, .manager_ctx = export, .deleter = delete_legacy};
  export->versioned = (struct DLManagedTensorVersioned){
      .version = {1, 0}, .manager_ctx = export, .deleter = delete_versioned, .dl_tensor = tensor};
  export->frame = is_batch ? NULL : gg_frame_ref (PyLong_AsVoidPtr (owner));
  export->set = is_batch ? gg_frame_set_ref (PyLong_AsVoidPtr (owner)) : NULL;

  PyObject *capsule = is_versioned
                          ? PyCapsule_New (&export->versioned, versioned_name, destroy_capsule)
                          : PyCapsule_New (&export->legacy, legacy_name, destroy_capsule);
  if (capsule == NULL)
    end_export (export);
  return capsule;
}

static PyObject *
make_capsule (PyObject *module G_GNUC_UNUSED, PyObject *arguments)
{
  return export_tensor (arguments, FALSE);
}

static PyObject *
make_batch_capsule (PyObject *module G_GNUC_UNUSED, PyObject *arguments)
{
  return export_tensor (arguments, TRUE);
}

/* One call for what every export needs, where ctypes would take three. */
static PyObject *
describe (gpointer data, GgOutput output, const gsize *dimensions, guint count)
{
  PyObject *shape = PyTuple_New (count);

  for (guint i = 0; shape != NULL && i < count; i++) {
    PyObject *size = PyLong_FromSize_t (dimensions[i]);
    if (size == NULL || PyTuple_SetItem (shape, i, size) < 0)
      Py_CLEAR (shape);
  }
  return Py_BuildValue ("NiN", PyLong_FromVoidPtr (data), output, shape);
}

static PyObject *
describe_image (PyObject *module G_GNUC_UNUSED, PyObject *address)
{
  GgImage *image = PyLong_AsVoidPtr (address);
  gsize dimensions[GG_MAX_DIMENSIONS];

  if (image == NULL)
    return PyErr_Occurred () ? NULL : PyErr_Format (PyExc_ValueError, "There is no image");
  return describe (gg_image_get_device_data (image), gg_image_get_output (image), dimensions,
                   gg_image_get_dimensions (image, dimensions));
}

static PyObject *
describe_batch (PyObject *module G_GNUC_UNUSED, PyObject *address)
{
  GgFrameSet *set = PyLong_AsVoidPtr (address);
  gsize dimensions[GG_MAX_DIMENSIONS];

  if (set == NULL)
    return PyErr_Occurred () ? NULL : PyErr_Format (PyExc_ValueError, "There is no set");
  return describe (gg_frame_set_get_batch_data (set), gg_frame_set_get_batch_output (set),
                   dimensions, gg_frame_set_get_batch_dimensions (set, dimensions));
}

PyMODINIT_FUNC PyInit__dlpack (void);

PyMODINIT_FUNC
PyInit__dlpack (void)
{
  static PyMethodDef methods[] = {{"make_capsule", make_capsule, METH_VARARGS, NULL},
                                  {"describe_image", describe_image, METH_O, NULL},
                                  {"make_batch_capsule", make_batch_capsule, METH_VARARGS, NULL},
                                  {"describe_batch", describe_batch, METH_O, NULL},
                                  {0}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "_dlpack", .m_methods = methods};
  return PyModule_Create (&module);
}
