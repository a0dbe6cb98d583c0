#nullable enable

namespace Playcall.Wire
{
    using System;
    using System.Collections.Generic;
    using Playcall.Wire.Fields;

    /// <summary>A curriculum's settings. Every reply repeats them, so they are parsed only when they change.</summary>
    internal sealed class Parameters
    {
        private ByteBuffer _known = new();
        private ByteBuffer _latest = new();

        /// <summary>Null until a response is read. A change replaces it, so the game can read it unlocked.</summary>
        public IReadOnlyDictionary<string, double>? Values { get; private set; }

        public IReadOnlyDictionary<string, double> Read(ReadOnlySpan<byte> response, int field)
        {
            _latest.Length = 0;
            for (var reader = new ProtoReader(response); reader.Next();)
            {
                if (reader.Field == field)
                {
                    new ProtoWriter(_latest).Bytes(StepResponseField.Parameters, reader.Bytes);
                }
            }
            if (Values == null || !_latest.Span.SequenceEqual(_known.Span))
            {
                (Values, _known, _latest) = (Parse(_latest.Span), _latest, _known);
            }
            return Values;
        }

        private static Dictionary<string, double> Parse(ReadOnlySpan<byte> entries)
        {
            var values = new Dictionary<string, double>();
            for (var entry = new ProtoReader(entries); entry.Next();)
            {
                var value = ProtoReader.Find(entry.Bytes, MapEntryField.Value);
                var name = ProtoReader.Find(entry.Bytes, MapEntryField.Key).String;
                values[name] = value.Bytes.IsEmpty ? 0 : value.Double;
            }
            return values;
        }
    }
}
