#nullable enable

namespace Playcall
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Runtime.InteropServices;
    using Playcall.Wire;

    /// <summary>
    /// What an agent sees: flat, row-major arrays under their dotted names. A space that is not a dictionary has the
    /// name "". Values are copied in and out, so one instance can serve every agent in every frame.
    /// </summary>
    public sealed class Observation
    {
        // Members past `_count` are kept for their memory.
        private readonly List<Member> _members = new();
        private int _count;

        public Observation Set(string name, ReadOnlySpan<float> values) => Set(name, DataType.Float32, values);

        public Observation Set(string name, ReadOnlySpan<double> values) => Set(name, DataType.Float64, values);

        public Observation Set(string name, ReadOnlySpan<byte> values) => Set(name, DataType.UInt8, values);

        public Observation Set(string name, ReadOnlySpan<int> values) => Set(name, DataType.Int32, values);

        public Observation Set(string name, ReadOnlySpan<long> values) => Set(name, DataType.Int64, values);

        public Observation Set(string name, ReadOnlySpan<bool> values) => Set(name, DataType.Bool, values);

        public Observation Set(string name, double value) => Set(name, stackalloc[] { value });

        public Observation Set(string name, bool value) => Set(name, stackalloc[] { value });

        public void Clear() => _count = 0;

        internal void CopyFrom(Observation other)
        {
            Clear();
            for (var i = 0; i < other._count; i++)
            {
                Set<byte>(other._members[i].Name, other._members[i].Type, other._members[i].Data.Span);
            }
        }

        /// <summary>Writes the policy's observations end to end, in its order and types.</summary>
        /// <returns>What is wrong with this observation, or null.</returns>
        internal string? Encode(Policy policy, Span<byte> row)
        {
            var spaces = policy.Observations;
            for (var i = 0; i < spaces.Count; i++)
            {
                var space = spaces[i];
                var member = Find(space.Name) ?? (spaces.Count == 1 ? Find("") : null);
                if (member == null || _count != spaces.Count)
                {
                    var given = Outline(_members.Take(_count).Select(each => each.Name));
                    var taken = Outline(spaces.Select(each => each.Name));
                    return $"observation {given}, but that of policy \"{policy.Name}\" {taken}";
                }
                if (Convert(member, space, policy, row[..space.Bytes]) is { } fault)
                {
                    return space.Name.Length == 0 ? $"observation {fault}" : $"observation \"{space.Name}\" {fault}";
                }
                row = row[space.Bytes..];
            }
            return null;
        }

        private static string? Convert(Member member, TensorSpec space, Policy policy, Span<byte> target)
        {
            var values = new Tensor(member.Type, member.Data.Span);
            if (values.Length != space.Length)
            {
                var taken = $"{space.Length}, in shape [{string.Join(", ", space.Shape)}]";
                return $"has length {values.Length}, but policy \"{policy.Name}\" takes {taken}";
            }
            if (member.Type == space.DataType)
            {
                member.Data.Span.CopyTo(target);
                return null;
            }
            var converted = new Tensor(space.DataType, target);
            for (var i = 0; i < values.Length; i++)
            {
                Write(values[i], space.DataType, target[(i * Tensor.SizeOf(space.DataType))..]);
                if (space.DataType is not (DataType.Float32 or DataType.Float64) && converted[i] != values[i])
                {
                    return FormattableString.Invariant($"holds {values[i]}, which does not fit {space.DataType}");
                }
            }
            return null;
        }

        private static void Write(double value, DataType type, Span<byte> target)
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

        private static string Outline(IEnumerable<string> names) => names.SequenceEqual(Enumerable.Repeat("", 1))
            ? "is one array"
            : $"has the members {TensorSpec.Quote(names)}";

        private Observation Set<T>(string name, DataType type, ReadOnlySpan<T> values)
            where T : struct
        {
            var member = Find(name ?? throw new ArgumentNullException(nameof(name)));
            if (member == null)
            {
                if (_count == _members.Count)
                {
                    _members.Add(new Member());
                }
                member = _members[_count++];
            }
            (member.Name, member.Type) = (name, type);
            member.Data.Assign(MemoryMarshal.AsBytes(values));
            return this;
        }

        private Member? Find(string name)
        {
            for (var i = 0; i < _count; i++)
            {
                if (_members[i].Name == name)
                {
                    return _members[i];
                }
            }
            return null;
        }

        private sealed class Member
        {
            public string Name { get; set; } = "";

            public DataType Type { get; set; }

            public ByteBuffer Data { get; } = new();
        }
    }
}
