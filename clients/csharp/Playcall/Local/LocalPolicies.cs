#nullable enable

namespace Playcall.Local
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;
    using Playcall.Agents;

    /// <summary>Policies that run inside the game. Nothing here uses a thread, a timer or a socket.</summary>
    internal sealed class LocalPolicies : ISource
    {
        private readonly Dictionary<string, Model> _models = new();

        public LocalPolicies(IEnumerable<(string Name, LocalPolicy Policy)> policies)
        {
            foreach (var (name, policy) in policies)
            {
                if (string.IsNullOrEmpty(name) || name.Contains('@', StringComparison.Ordinal))
                {
                    throw PlaycallException.BadInput($"\"{name}\" cannot name a policy: it is empty, or has an @");
                }
                if (!_models.TryAdd(name, new Model(name, policy ?? throw new ArgumentNullException(nameof(policies)))))
                {
                    throw PlaycallException.BadInput($"two policies are named \"{name}\"");
                }
            }
        }

        public object Gate { get; } = new();

        public IBackend Start(string policy, IAgentListener listener) =>
            new LocalBackend(Find(policy) ?? throw Unknown(policy), listener);

        public Task<Policy> DescribeAsync(string policy) =>
            Find(policy) is { } model ? Task.FromResult(model.Policy) : Task.FromException<Policy>(Unknown(policy));

        public Task<IReadOnlyList<Policy>> ListPoliciesAsync() =>
            Task.FromResult<IReadOnlyList<Policy>>(_models.Values.Select(model => model.Policy).ToArray());

        public void Dispose()
        {
        }

        private Model? Find(string policy) =>
            _models.GetValueOrDefault(policy.EndsWith("@1", StringComparison.Ordinal) ? policy[..^2] : policy);

        private PlaycallException Unknown(string policy) => new(
            Reason.UnknownPolicy,
            $"there is no policy \"{policy}\"; the game has loaded {TensorSpec.Quote(_models.Keys)} as version 1");
    }
}
