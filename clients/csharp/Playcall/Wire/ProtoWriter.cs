#nullable enable

namespace Playcall.Wire
{
    using System;
    using System.Buffers.Binary;
    using System.Text;

    internal enum WireType
    {
        Varint = 0,
        Fixed64 = 1,
        Delimited = 2,
        Fixed32 = 5,
    }

    /// <summary>
    /// Writes protobuf fields. A repeated field is written once for each element, which parsers accept.
    /// </summary>
    internal readonly struct ProtoWriter
    {
        private const int LengthBytes = 5;

        public ProtoWriter(ByteBuffer buffer)
        {
            Buffer = buffer;
        }

        public ByteBuffer Buffer { get; }

        public void Varint(int field, ulong value)
        {
            Tag(field, WireType.Varint);
            Varint(value);
        }

        public void Bool(int field, bool value) => Varint(field, value ? 1UL : 0UL);

        public void Float(int field, float value)
        {
            Tag(field, WireType.Fixed32);
            BinaryPrimitives.WriteInt32LittleEndian(Buffer.Extend(4), BitConverter.SingleToInt32Bits(value));
        }

        public void Double(int field, double value)
        {
            Tag(field, WireType.Fixed64);
            BinaryPrimitives.WriteInt64LittleEndian(Buffer.Extend(8), BitConverter.DoubleToInt64Bits(value));
        }

        public void Bytes(int field, ReadOnlySpan<byte> value) => value.CopyTo(Delimited(field, value.Length));

        public void String(int field, string value) =>
            Encoding.UTF8.GetBytes(value, Delimited(field, Encoding.UTF8.GetByteCount(value)));

        /// <summary>Starts a field whose length is not known yet. Pass the result to <see cref="End"/>.</summary>
        public int Begin(int field)
        {
            Tag(field, WireType.Delimited);
            Buffer.Extend(LengthBytes);
            return Buffer.Length;
        }

        /// <summary>The length is a varint padded to a fixed width, so that the contents need not move.</summary>
        public void End(int start)
        {
            var slot = Buffer.Span.Slice(start - LengthBytes, LengthBytes);
            var length = Buffer.Length - start;
            for (var i = 0; i < LengthBytes - 1; i++, length >>= 7)
            {
                slot[i] = (byte)((length & 0x7F) | 0x80);
            }
            slot[^1] = (byte)length;
        }

        private Span<byte> Delimited(int field, int length)
        {
            Tag(field, WireType.Delimited);
            Varint((ulong)length);
            return Buffer.Extend(length);
        }

        private void Tag(int field, WireType type) => Varint((ulong)((field << 3) | (int)type));

        private void Varint(ulong value)
        {
            for (; value >= 0x80; value >>= 7)
            {
                Buffer.Extend(1)[0] = (byte)((value & 0x7F) | 0x80);
            }
            Buffer.Extend(1)[0] = (byte)value;
        }
    }
}
