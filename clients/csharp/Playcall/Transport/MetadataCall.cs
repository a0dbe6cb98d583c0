#nullable enable

namespace Playcall.Transport
{
    using System;
    using System.Collections.Generic;
    using System.Threading.Tasks;
    using Playcall.Wire;
    using Playcall.Wire.Fields;

    /// <summary>A question about policies, which any replica can answer.</summary>
    internal sealed class MetadataCall : ICall
    {
        private const int RetryMilliseconds = 50;

        private readonly string? _policy;
        private readonly TaskCompletionSource<byte[]?> _response =
            new(TaskCreationOptions.RunContinuationsAsynchronously);

        private MetadataCall(string? policy)
        {
            _policy = policy;
        }

        public int Field => _policy == null ? PlayRequestField.ListPolicies : PlayRequestField.GetPolicy;

        /// <summary>
        /// The response about one policy, or with no name about all. A refusal by every replica is final.
        /// </summary>
        public static async Task<byte[]> AskAsync(ReplicaPool pool, string? policy)
        {
            var refusedBy = new List<Connection>();
            PlaycallException? refusal = null;
            for (var deadline = double.PositiveInfinity; ;)
            {
                var call = new MetadataCall(policy);
                Connection? connection;
                lock (pool.Gate)
                {
                    pool.CheckOpen();
                    connection = pool.LeastLoaded(refusedBy);
                    connection?.Send(call);
                    if (connection == null)
                    {
                        deadline = Math.Min(deadline, pool.Now + pool.Options.FailoverTimeout.TotalSeconds);
                        if (refusal != null || pool.AllDeny || pool.Now > deadline)
                        {
                            throw refusal ?? pool.Unreachable();
                        }
                    }
                }
                try
                {
                    if (connection != null && await call._response.Task.ConfigureAwait(false) is { } response)
                    {
                        return response;
                    }
                    await Task.Delay(RetryMilliseconds).ConfigureAwait(false);
                }
                catch (PlaycallException error)
                {
                    refusal = error;
                    refusedBy.Add(connection!);
                }
            }
        }

        public void Write(ProtoWriter writer)
        {
            if (_policy != null)
            {
                writer.String(GetPolicyRequestField.Policy, _policy);
            }
        }

        public void Answered(ReadOnlySpan<byte> response) => _response.SetResult(response.ToArray());

        public void Refused(CallError error) => _response.SetException(error.Exception);

        public void Lost() => _response.SetResult(null);
    }
}
