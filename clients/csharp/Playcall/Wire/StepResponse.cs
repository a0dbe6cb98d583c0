#nullable enable

namespace Playcall.Wire
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using Playcall.Wire.Fields;

    /// <summary>The tensors of one reply, which its decisions share. It is reused once they have expired.</summary>
    internal sealed class StepResponse
    {
        private readonly ByteBuffer _data = new();
        private readonly List<Column> _columns = new();
        private readonly List<uint> _digestPrefixes = new();

        public List<uint> Versions { get; } = new();

        /// <summary>
        /// Changes when the contents expire, so that a decision kept too long fails instead of misleading.
        /// </summary>
        public int Generation { get; private set; }

        public void Expire() => Generation++;

        /// <summary>Tells apart files of one version. The reply to an episode's first step has it.</summary>
        public uint? DigestPrefix(int row) => row < _digestPrefixes.Count ? _digestPrefixes[row] : null;

        public void Clear()
        {
            _data.Length = 0;
            _columns.Clear();
            _digestPrefixes.Clear();
            Versions.Clear();
        }

        /// <summary>Adds a member of a local policy's action or outputs, to a response of one row.</summary>
        public void Add(int field, TensorSpec space, ReadOnlySpan<byte> row)
        {
            _columns.Add(new Column(field, space.Name, space.DataType, _data.Length, space.Bytes));
            _data.Append(row.Slice(space.Offset, space.Bytes));
        }

        public void Read(ReadOnlySpan<byte> message, int rows)
        {
            Clear();
            for (var reader = new ProtoReader(message); reader.Next();)
            {
                if (reader.Field is StepResponseField.Actions or StepResponseField.Outputs)
                {
                    var data = ProtoReader.Find(reader.Bytes, TensorField.Data).Bytes;
                    var name = ProtoReader.Find(reader.Bytes, TensorField.Name).String;
                    var type = (DataType)ProtoReader.Find(reader.Bytes, TensorField.Dtype).Varint;
                    _columns.Add(new Column(reader.Field, name, type, _data.Length, data.Length / rows));
                    _data.Append(data);
                }
                else if (reader.Field == StepResponseField.Versions)
                {
                    reader.AddTo(Versions);
                }
                else if (reader.Field == StepResponseField.DigestPrefixes)
                {
                    reader.AddFixedTo(_digestPrefixes);
                }
            }
            if (Versions.Count != rows)
            {
                throw ProtoReader.Malformed();
            }
        }

        /// <summary>One row of an action or output. Without a name, that of the only one.</summary>
        public Tensor Find(int field, string? name, int row)
        {
            var (found, matches) = (default(Column), 0);
            foreach (var column in _columns)
            {
                if (column.Field == field && (name == null || column.Name == name))
                {
                    (found, matches) = (column, matches + 1);
                }
            }
            return matches == 1
                ? new Tensor(found.Type, _data.Span.Slice(found.Start + (row * found.RowBytes), found.RowBytes))
                : throw NotFound(field, name);
        }

        public string[] Names(int field) =>
            _columns.Where(column => column.Field == field).Select(column => column.Name).ToArray();

        private PlaycallException NotFound(int field, string? name)
        {
            var names = TensorSpec.Quote(Names(field));
            return PlaycallException.BadInput(
                field == StepResponseField.Outputs ? $"output \"{name}\" was not asked for; the step asked for {names}"
                : name == null ? $"the action has the members {names}; name one with GetAction"
                : $"the action has no member \"{name}\"; it has {names}");
        }

        private readonly struct Column
        {
            public Column(int field, string name, DataType type, int start, int rowBytes)
            {
                (Field, Name, Type, Start, RowBytes) = (field, name, type, start, rowBytes);
            }

            public int Field { get; }

            public string Name { get; }

            public DataType Type { get; }

            public int Start { get; }

            public int RowBytes { get; }
        }
    }
}
