#nullable enable

namespace Playcall
{
    using System;
    using Playcall.Agents;

    /// <summary>
    /// What an agent sees: flat, row-major arrays under their dotted names. A space that is not a dictionary has the
    /// name "". A list holds only the rows that there are, and may be left out if there are none.
    /// Values are copied in and out, so one instance can serve every agent in every frame.
    /// </summary>
    public sealed class Observation
    {
        internal Members Members { get; } = new();

        public Observation Set(string name, ReadOnlySpan<float> values) => Set(name, DataType.Float32, values);

        public Observation Set(string name, ReadOnlySpan<double> values) => Set(name, DataType.Float64, values);

        public Observation Set(string name, ReadOnlySpan<byte> values) => Set(name, DataType.UInt8, values);

        public Observation Set(string name, ReadOnlySpan<int> values) => Set(name, DataType.Int32, values);

        public Observation Set(string name, ReadOnlySpan<long> values) => Set(name, DataType.Int64, values);

        public Observation Set(string name, ReadOnlySpan<bool> values) => Set(name, DataType.Bool, values);

        public Observation Set(string name, double value) => Set(name, stackalloc[] { value });

        public Observation Set(string name, bool value) => Set(name, stackalloc[] { value });

        public void Clear() => Members.Clear();

        private Observation Set<T>(string name, DataType type, ReadOnlySpan<T> values)
            where T : struct
        {
            Members.Set(name, type, values);
            return this;
        }
    }
}
