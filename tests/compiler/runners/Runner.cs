// Steps compiled policies through the inputs in a JSON file, and prints what they give.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Text.Json;
using Tensors = System.Collections.Generic.IReadOnlyDictionary<string, System.Array>;

internal static class Runner
{
    private static readonly Dictionary<string, Type> Types = new()
    {
        ["bool"] = typeof(bool),
        ["uint8"] = typeof(byte),
        ["int32"] = typeof(int),
        ["int64"] = typeof(long),
        ["float32"] = typeof(float),
        ["float64"] = typeof(double),
    };

    private static void Main(string[] arguments)
    {
        var jobs = JsonSerializer.Deserialize<Dictionary<string, Dictionary<string, string[]>[]>>(
            File.ReadAllText(arguments[0]))!;
        Console.WriteLine(JsonSerializer.Serialize(jobs.ToDictionary(job => job.Key, job => Run(job.Key, job.Value))));
    }

    private static object Run(string name, Dictionary<string, string[]>[] steps)
    {
        var type = Assembly.Load("Policies").GetType(name)!;
        var (message, digest, step) = ((byte[], string, Func<Tensors, Tensors>))type.GetProperty("Policy")!.GetValue(null)!;
        var results = new List<object>();
        long allocated = 0;
        foreach (var encoded in steps)
        {
            var inputs = encoded.ToDictionary(each => each.Key, each => Decode(each.Value));
            try
            {
                results.Add(step(inputs).ToDictionary(each => each.Key, each => Encode(each.Value)));
                var before = GC.GetAllocatedBytesForCurrentThread();
                step(inputs);
                allocated += GC.GetAllocatedBytesForCurrentThread() - before;
            }
            catch (ArgumentException error)
            {
                results.Add(error.Message);
            }
        }
        return new { spec = type.GetProperty("Spec")!.GetValue(null), message, digest, results, allocated };
    }

    private static Array Decode(string[] tensor)
    {
        var (type, bytes) = (Types[tensor[0]], Convert.FromBase64String(tensor[1]));
        var values = Array.CreateInstance(type, bytes.Length / Buffer.ByteLength(Array.CreateInstance(type, 1)));
        Buffer.BlockCopy(bytes, 0, values, 0, bytes.Length);
        return values;
    }

    private static string[] Encode(Array values)
    {
        var bytes = new byte[Buffer.ByteLength(values)];
        Buffer.BlockCopy(values, 0, bytes, 0, bytes.Length);
        return new[] { Types.First(each => each.Value == values.GetType().GetElementType()).Key, Convert.ToBase64String(bytes) };
    }
}
