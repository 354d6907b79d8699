package datafile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cloud.google.com/go/storage"
	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"gocloud.dev/blob"
	"gocloud.dev/blob/gcsblob"
	"gocloud.dev/blob/s3blob"
	"gocloud.dev/gcerrors"
)

// defaultS3Region is tried if none is configured. Its response names the bucket's region.
const defaultS3Region = "us-east-1"

// bucketPath is an object, or a prefix less its last slash.
type bucketPath struct{ scheme, bucket, key string }

func (p bucketPath) formatURL(key string) string { return p.scheme + "://" + p.bucket + "/" + key }

func listBucket(ctx context.Context, scheme, location string, loadAWSConfig AWSConfigLoader) ([]File, error) {
	bucket, key, _ := strings.Cut(strings.TrimRight(location, "/"), "/")
	if bucket == "" || strings.ContainsAny(bucket, ":@") {
		return nil, fmt.Errorf("%w: a URL starts with a bucket's name and has no keys in it; give credentials in the environment or a profile", ErrInvalidPath)
	}
	switch scheme {
	case "s3", "s3a", "s3n":
		config, err := loadAWSConfig(ctx)
		if err != nil {
			return nil, err
		}
		config.Region = cmp.Or(config.Region, defaultS3Region)
		path := bucketPath{"s3", bucket, key}
		files, err := path.listS3(ctx, config)
		if response, ok := errors.AsType[*awshttp.ResponseError](err); ok && response.Response.Response != nil {
			if region := response.Response.Header.Get("X-Amz-Bucket-Region"); region != "" && region != config.Region {
				config.Region = region
				return path.listS3(ctx, config)
			}
		}
		return files, err
	case "gs":
		return bucketPath{scheme, bucket, key}.listGCS(ctx)
	}
	return nil, fmt.Errorf("%w: the scheme %s:// is not supported; use s3://, gs:// or a local path", ErrInvalidPath, scheme)
}

func (p bucketPath) listS3(ctx context.Context, config aws.Config) ([]File, error) {
	client := s3.NewFromConfig(config, func(options *s3.Options) {
		options.UsePathStyle = options.BaseEndpoint != nil // S3-compatible servers rarely support virtual-hosted buckets
		options.DisableLogOutputChecksumValidationSkipped = true
	})
	bucket, err := s3blob.OpenBucket(ctx, client, p.bucket, nil)
	if err != nil {
		return nil, err
	}
	return p.listObjects(ctx, bucket)
}

// listGCS makes the client itself, because gcsblob's URL opener reports missing credentials on stdout.
func (p bucketPath) listGCS(ctx context.Context) ([]File, error) {
	client, err := storage.NewClient(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.formatURL(p.key), err)
	}
	bucket, err := gcsblob.OpenBucket(ctx, nil, p.bucket, &gcsblob.Options{Client: client})
	if err != nil {
		return nil, err
	}
	return p.listObjects(ctx, bucket)
}

func (p bucketPath) listObjects(ctx context.Context, bucket *blob.Bucket) (files []File, err error) {
	newFile := func(key, relativePath string, size int64) File {
		return File{p.formatURL(key), relativePath, size, func(ctx context.Context) (io.ReadCloser, error) { return bucket.NewReader(ctx, key, nil) }}
	}
	prefix := strings.TrimPrefix(p.key+"/", "/")
	for objects := bucket.List(&blob.ListOptions{Prefix: prefix}); ; {
		object, err := objects.Next(ctx)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("list %s: %w", p.formatURL(prefix), err)
		}
		relativePath := strings.TrimPrefix(object.Key, prefix)
		if !strings.HasSuffix(object.Key, "/") && !slices.ContainsFunc(strings.Split(relativePath, "/"), isMetadata) {
			files = append(files, newFile(object.Key, relativePath, object.Size))
		}
	}
	if len(files) > 0 || p.key == "" {
		return files, nil
	}
	attributes, err := bucket.Attributes(ctx, p.key)
	if gcerrors.Code(err) == gcerrors.NotFound {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", p.formatURL(p.key), err)
	}
	return []File{newFile(p.key, "", attributes.Size)}, nil
}
