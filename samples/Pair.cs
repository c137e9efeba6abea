// Two triggered cameras as one rig, from C#, through the flat API.
//   mcs Pair.cs && mono Pair.exe [LEFT RIGHT]
using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

static class Flat
{
    // This finds libgpugrab.so on Linux and gpugrab.dll on Windows.
    const string Library = "gpugrab";
    const UnmanagedType Utf8 = UnmanagedType.LPUTF8Str;

    [DllImport(Library)] public static extern int gg_flat_open([MarshalAs(Utf8)] string address, out int session);
    [DllImport(Library)] public static extern int gg_flat_open_rig(int[] sessions, int count, out int rig);
    [DllImport(Library)] public static extern int gg_flat_close(int handle);
    [DllImport(Library)] public static extern int gg_flat_set_trigger_source(int session, [MarshalAs(Utf8)] string source);
    [DllImport(Library)] public static extern int gg_flat_set_pipeline(int session, [MarshalAs(Utf8)] string text);
    [DllImport(Library)] public static extern int gg_flat_set_option(int handle, [MarshalAs(Utf8)] string name, [MarshalAs(Utf8)] string value);
    [DllImport(Library)] public static extern int gg_flat_start(int handle);
    [DllImport(Library)] public static extern int gg_flat_trigger(int handle, out long number);
    [DllImport(Library)] public static extern int gg_flat_wait(int handle, int timeoutMs);
    [DllImport(Library)] public static extern int gg_flat_get_set_value(int rig, [MarshalAs(Utf8)] string name, out long value);
    [DllImport(Library)] public static extern int gg_flat_read(int session, [Out] byte[] array, long length, int strideBytes);
    [DllImport(Library)] static extern int gg_flat_get_error(int handle, [Out] byte[] text, int size);

    public static void Check(int handle, int status)
    {
        if (status == 0)
            return;
        var text = new byte[1024];
        gg_flat_get_error(handle, text, text.Length);
        throw new ExternalException(Encoding.UTF8.GetString(text).TrimEnd('\0'), status);
    }
}

static class Pair
{
    const int Width = 320, Height = 240;

    static int Open(string address)
    {
        Flat.Check(0, Flat.gg_flat_open(address, out int camera));
        Flat.Check(camera, Flat.gg_flat_set_trigger_source(camera, "Software"));
        Flat.Check(camera, Flat.gg_flat_set_pipeline(camera, $"resize={Width}x{Height} output=mono8"));
        return camera;
    }

    static double MeasureBrightness(int camera)
    {
        var picture = new byte[Width * Height];
        Flat.Check(camera, Flat.gg_flat_read(camera, picture, picture.Length, 0));
        return picture.Average(pixel => pixel);
    }

    static void Run(string[] addresses)
    {
        int[] cameras = addresses.Select(Open).ToArray();
        Flat.Check(0, Flat.gg_flat_open_rig(cameras, cameras.Length, out int rig));
        Flat.Check(rig, Flat.gg_flat_set_option(rig, "wait_ms", "10000"));
        Flat.Check(rig, Flat.gg_flat_start(rig));

        for (int i = 0; i < 3; i++)
        {
            Flat.Check(rig, Flat.gg_flat_trigger(rig, out _));
            Flat.Check(rig, Flat.gg_flat_wait(rig, 20000));
            Flat.Check(rig, Flat.gg_flat_get_set_value(rig, "trigger_number", out long number));
            Console.WriteLine($"Set {number}: " + string.Join(", ", cameras.Select(camera => $"{MeasureBrightness(camera):F0}")));
        }
        foreach (int handle in cameras.Prepend(rig))
            Flat.Check(0, Flat.gg_flat_close(handle));
    }

    static int Main(string[] arguments)
    {
        try
        {
            Run(arguments.Length > 0 ? arguments : new[] { "sim:left", "sim:right" });
            return 0;
        }
        catch (ExternalException error)
        {
            Console.Error.WriteLine($"Error {error.ErrorCode}: {error.Message}");
            return 1;
        }
    }
}
