#nullable enable

namespace Playcall.Wire
{
    using System;
    using System.Buffers.Binary;
    using System.Collections.Generic;
    using System.IO;
    using System.Text;

    /// <summary>Reads a protobuf message one field at a time. Fields that the caller ignores are skipped.</summary>
    internal ref struct ProtoReader
    {
        private ReadOnlySpan<byte> _rest;
        private WireType _type;

        public ProtoReader(ReadOnlySpan<byte> message)
            : this()
        {
            _rest = message;
        }

        public int Field { get; private set; }

        /// <summary>The field's value, if it is a varint.</summary>
        public ulong Varint { get; private set; }

        /// <summary>The field's value, if it is anything else.</summary>
        public ReadOnlySpan<byte> Bytes { get; private set; }

        public readonly string String => Encoding.UTF8.GetString(Bytes);

        public readonly double Double => ReadDouble(Bytes);

        /// <summary>The value of a message's field. It is empty if the field is absent.</summary>
        public static ProtoReader Find(ReadOnlySpan<byte> message, int field)
        {
            for (var reader = new ProtoReader(message); reader.Next();)
            {
                if (reader.Field == field)
                {
                    return reader;
                }
            }
            return default;
        }

        public bool Next()
        {
            if (_rest.IsEmpty)
            {
                return false;
            }
            var tag = TakeVarint();
            (Field, _type) = ((int)(tag >> 3), (WireType)(tag & 7));
            Varint = _type == WireType.Varint ? TakeVarint() : 0;
            var length = _type switch
            {
                WireType.Varint => 0UL,
                WireType.Fixed32 => 4UL,
                WireType.Fixed64 => 8UL,
                WireType.Delimited => TakeVarint(),
                _ => throw Malformed(),
            };
            Bytes = length <= (ulong)_rest.Length ? _rest[..(int)length] : throw Malformed();
            _rest = _rest[Bytes.Length..];
            return true;
        }

        /// <summary>Adds the elements of a repeated uint32, packed or not.</summary>
        public readonly void AddTo(List<uint> values)
        {
            if (_type == WireType.Varint)
            {
                values.Add((uint)Varint);
            }
            for (var packed = new ProtoReader(Bytes); !packed._rest.IsEmpty;)
            {
                values.Add((uint)packed.TakeVarint());
            }
        }

        /// <summary>Adds the elements of a repeated fixed32, packed or not.</summary>
        public readonly void AddFixedTo(List<uint> values)
        {
            for (var packed = Bytes; !packed.IsEmpty; packed = packed[4..])
            {
                values.Add(BinaryPrimitives.ReadUInt32LittleEndian(packed));
            }
        }

        /// <summary>Adds the elements of a repeated double, packed or not.</summary>
        public readonly void AddTo(List<double> values)
        {
            for (var packed = Bytes; !packed.IsEmpty; packed = packed[8..])
            {
                values.Add(ReadDouble(packed));
            }
        }

        public static InvalidDataException Malformed() => new("its reply is not a valid PlayResponse");

        private static double ReadDouble(ReadOnlySpan<byte> bytes) =>
            BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(bytes));

        private ulong TakeVarint()
        {
            ulong value = 0;
            for (var i = 0; i < _rest.Length && i < 10; i++)
            {
                value |= (ulong)(_rest[i] & 0x7F) << (7 * i);
                if (_rest[i] < 0x80)
                {
                    _rest = _rest[(i + 1)..];
                    return value;
                }
            }
            throw Malformed();
        }
    }
}
