#nullable enable

namespace Playcall
{
    using System;
    using System.Diagnostics.CodeAnalysis;
    using System.Runtime.InteropServices;

    /// <summary>The type of an array's elements. The values are the protocol's.</summary>
    [SuppressMessage("Naming", "CA1720", Justification = "The members do name types.")]
    public enum DataType
    {
        Unspecified = 0,
        Bool = 1,
        UInt8 = 2,
        Int32 = 3,
        Int64 = 4,
        Float32 = 5,
        Float64 = 6,
    }

    /// <summary>A view of one agent's array, flat and row-major.</summary>
    public readonly ref struct Tensor
    {
        // In the machine's byte order. That is the protocol's on every platform that engines support.
        private readonly ReadOnlySpan<byte> _bytes;

        internal Tensor(DataType type, ReadOnlySpan<byte> bytes)
        {
            DataType = type;
            _bytes = bytes;
        }

        public DataType DataType { get; }

        public int Length => _bytes.Length / SizeOf(DataType);

        public double this[int index] => DataType switch
        {
            DataType.Bool or DataType.UInt8 => _bytes[index],
            DataType.Int32 => Read<int>(index),
            DataType.Int64 => Read<long>(index),
            DataType.Float32 => Read<float>(index),
            _ => Read<double>(index),
        };

        public double[] ToArray()
        {
            var values = new double[Length];
            for (var i = 0; i < values.Length; i++)
            {
                values[i] = this[i];
            }
            return values;
        }

        internal static int SizeOf(DataType type) => type switch
        {
            DataType.Bool or DataType.UInt8 => 1,
            DataType.Int32 or DataType.Float32 => 4,
            _ => 8,
        };

        /// <summary>Writes one element, at the start of the target.</summary>
        internal static void Write(double value, DataType type, Span<byte> target)
        {
            switch (type)
            {
                case DataType.Bool: target[0] = value == 0 ? (byte)0 : (byte)1; break;
                case DataType.UInt8: target[0] = unchecked((byte)value); break;
                case DataType.Int32: BitConverter.TryWriteBytes(target, unchecked((int)value)); break;
                case DataType.Int64: BitConverter.TryWriteBytes(target, unchecked((long)value)); break;
                case DataType.Float32: BitConverter.TryWriteBytes(target, (float)value); break;
                default: BitConverter.TryWriteBytes(target, value); break;
            }
        }

        // Not a cast of the span, since the bytes may be unaligned.
        private T Read<T>(int index)
            where T : struct => MemoryMarshal.Read<T>(_bytes[(index * SizeOf(DataType))..]);
    }
}
